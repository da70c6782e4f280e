//! Whatever the bytes, a message is read as a plain JSON parser reads it, or refused.

use proptest::prelude::*;
use serde_json::{Map, Value};

use super::checks::{check_frame, check_streams};
use super::{Json, Outline};

const MESSAGES: [&str; 6] = [
    r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"t","arguments":{"a":[1.50,"\ud83d\ude00"]},"_meta":{"k":null}}}"#,
    r#"{"params":{"arguments":null,"requestState":"\\","name":"é"},"method":"tools/call","id":"a\"b","jsonrpc":"2.0"}"#,
    r#"{"result":{"content":[{"type":"text","text":"}\ud83d"}],"id":1},"jsonrpc":"2.0","id":8}"#,
    r#"{"jsonrpc":"2.0","id":9,"error":{"code":-1,"message":"m","data":[{}]}}"#,
    r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}"#,
    r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"_meta":{"a":1E5,"\u0061":[-0]}}],"_meta":{}}}"#,
];

fn damaged_message() -> impl Strategy<Value = Vec<u8>> {
    let tokens =
        r#"[\[\]{}",:\\ 0-9e.-]{0,3}|null|\r|\n|\\ud83d|\\ude00|"id":2,|"method":"ping",|"result":\{\},|"name":"u","#;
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

/// Objects whose keys are often the same, in several spellings.
fn any_json() -> impl Strategy<Value = String> {
    let text = r#""(a|b|\\u0061|\\"|\\n|\\u000a|#|é|\\ud83d|\\uDE00|\\\\|\\/){0,2}""#;
    let scalar = prop_oneof![text, r"null|true|-?(0|12)(\.50)?([eE][+-]?7)?"];
    scalar.prop_recursive(4, 24, 4, move |inner| {
        let member = (text, inner.clone()).prop_map(|(key, value)| format!("{key}: {value}"));
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(|items| format!("[{} ]", items.join(",\n"))),
            prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(" ,"))),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded_properties())]

    #[test]
    fn a_damaged_message_is_read_faithfully_or_refused(message in damaged_message()) {
        check_frame(&message);
    }

    #[test]
    fn a_payload_has_one_reading_and_one_digest(payload in any_json(), key in "_meta|name|other") {
        check_frame(format!(r#"{{"jsonrpc":"2.0","method":"m","params":{{"a":1,"{key}":{payload},"name":"x"}}}}"#).as_bytes());
    }

    #[test]
    fn long_text_is_read_like_short_text(text in r#"(a|bc|\\n|\\"){60,200}(\\\\|\\u0041|\\|"|\t|\\x)(a|\\t|\\"){60,90}"#) {
        check_frame(format!(r#"["{text}"]"#).as_bytes());
    }

    #[test]
    fn events_and_lines_do_not_depend_on_how_reads_are_split(
        size in 0..20u8,
        stream in r#"(data|data: |id:|retry: |event:|:| |\r|\n|\n\n|\u{feff}|é|7|\x00|\{"id":1,"method":"m",){0,30}"#,
    ) {
        check_streams(&[&[size], stream.as_bytes()].concat());
    }

    #[test]
    fn an_outline_agrees_with_the_parser_however_it_is_fed(message in damaged_message(), piece in 1..20usize) {
        let mut outline = Outline::default();
        message.chunks(piece).for_each(|chunk| outline.feed(chunk));
        if let Ok(plain) = serde_json::from_slice::<Map<String, Value>>(&message) {
            let id = plain.get("id").and_then(|id| Json::of(id).view().as_id());
            prop_assert_eq!((outline.id, outline.has_method), (id, plain.contains_key("method")));
        }
    }
}

#[test]
fn many_repeats_of_a_routed_key_lose_no_other_member() {
    let members: String = (0..40).map(|number| format!(r#""k{number}":{number},"name":"n{number}","#)).collect();
    check_frame(format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{{members}"z":0}}}}"#).as_bytes());
}
