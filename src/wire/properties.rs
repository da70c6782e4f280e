//! Whatever the bytes, a message is read as a plain JSON parser reads it, or refused.

use proptest::prelude::*;
use rmcp::model::{CallToolResult, ClientRequest, JsonObject, JsonRpcMessage, RequestId};
use serde_json::{Value, json};

use super::{Outline, from_client, from_upstream, verbatim};

const MESSAGES: [&str; 6] = [
    r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"t","arguments":{"a":[1.50,"\ud83d\ude00"]},"_meta":{"k":null}}}"#,
    r#"{"params":{"arguments":null,"requestState":"\\","name":"é"},"method":"tools/call","id":"a\"b","jsonrpc":"2.0"}"#,
    r#"{"result":{"content":[{"type":"text","text":"}\ud83d"}],"id":1},"jsonrpc":"2.0","id":8}"#,
    r#"{"jsonrpc":"2.0","id":9,"error":{"code":-1,"message":"m","data":[{}]}}"#,
    r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}"#,
    r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"_meta":{"reeflex-mcp/verbatim":{"a":1}}}],"_meta":{}}}"#,
];

fn damaged_message() -> impl Strategy<Value = Vec<u8>> {
    let tokens =
        r#"[\[\]{}",:\\ 0-9e.-]{0,3}|null|\\ud83d|\\ude00|"id":2,|"method":"ping",|"result":\{\},|"name":"u","#;
    let insert = prop_oneof![prop::collection::vec(any::<u8>(), 0..3), tokens.prop_map(String::into_bytes)];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, insert), 0..3);
    (prop::sample::select(&MESSAGES[..]), edits).prop_map(|(message, edits)| {
        let mut message = message.as_bytes().to_vec();
        for (at, cut, insert) in edits {
            let at = at.index(message.len());
            message.splice(at..(at + cut).min(message.len()), insert);
        }
        message
    })
}

fn content_block() -> impl Strategy<Value = Value> {
    ("text|image|later", ".{0,5}", 0.0..=1.0f64, "annotations|_meta|later").prop_map(|(kind, text, priority, key)| {
        json!({"type": kind, "text": text, "data": "", "mimeType": "", key: {"priority": priority}})
    })
}

proptest! {
    #![proptest_config(crate::seeded_properties())]

    #[test]
    fn a_call_is_read_faithfully_or_refused(message in damaged_message()) {
        if let Ok((JsonRpcMessage::Request(read), _)) = from_client(&message)
            && let ClientRequest::CallToolRequest(call) = read.request
            && let Ok(plain) = serde_json::from_slice::<Value>(&message)
        {
            prop_assert_eq!([&plain["method"], &plain["params"]["name"]], ["tools/call", &call.params.name]);
            prop_assert_eq!(call.params.arguments.as_ref(), plain["params"]["arguments"].as_object());
        }
    }

    #[test]
    fn a_result_is_read_faithfully_or_refused(message in damaged_message()) {
        let _ = verbatim::restore(&message);
        if let Ok(JsonRpcMessage::Response(read)) = from_upstream(&message)
            && let Ok(plain) = serde_json::from_slice::<Value>(&message)
        {
            prop_assert_eq!(&json!(read.result), &plain["result"]);
        }
    }

    #[test]
    fn an_outline_agrees_with_the_parser_however_it_is_fed(message in damaged_message(), piece in 1..20usize) {
        let mut outline = Outline::default();
        message.chunks(piece).for_each(|chunk| outline.feed(chunk));
        if let Ok(plain) = serde_json::from_slice::<JsonObject>(&message) {
            let id = plain.get("id").and_then(|id| super::convert::<RequestId>(id).ok());
            prop_assert_eq!((outline.id, outline.has_method), (id, plain.contains_key("method")));
        }
    }

    #[test]
    fn what_is_carried_is_restored(content in prop::collection::vec(content_block(), 0..3), key in "later|task") {
        let result = json!({"content": content, key: 1});
        let typed: CallToolResult = verbatim::carry(super::convert(&result)?)?;
        let restored = verbatim::restore(&serde_json::to_vec(&json!({"result": typed}))?);
        prop_assert_eq!(&serde_json::from_slice::<Value>(&restored.unwrap_or_default())?["result"], &result);
    }
}
