//! What is masked, what stays, and that JSON survives.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::kind::PiiKind;
use super::text::redact_text;
use crate::wire::{Fields, Json};

const PERSONAL: [(PiiKind, &str); 5] = [
    (
        PiiKind::Email,
        "ada@example.com|Ada.O'Neil+news@mail.example.co.uk|josé@exämple.de|a_b@163.com|ada%40example.com|用户@例子.中国",
    ),
    (
        PiiKind::Phone,
        "+14155550123|+1 (415) 555-0123|+1-415-555-0123|+1.415.555.0123|(415) 555-0123|(415)555-0123|415-555-0123|\
         415.555.0123|415 555 0123|555-123-4567|1-800-555-0199|+44 20 7946 0958|+44 (0)20 7946 0958|(+44) 20 7946 0958|\
         020 7946 0958|07700 900123|+49 30 901820|030/12345678|0049 30 901820|01 23 45 67 89|01.23.45.67.89|\
         +33\u{a0}1\u{a0}23\u{a0}45\u{a0}67\u{a0}89|(02) 9876 5432|03-1234-5678|+91 98765 43210|(11) 91234-5678|\
         138 0013 8000|8 (495) 123-45-67|+40 721 234 567|0721 234 567|+41 44 668 18 00|+46 8-123 45 67|+39 06.12.34.56.78",
    ),
    (
        PiiKind::Card,
        "4111111111111111|4111 1111 1111 1111|4111-1111-1111-1111|5555555555554444|2223003122003222|378282246310005|\
         3782 822463 10005|6011111111111117|30569309025904|3530111333300000|6205500000000000004|4222222222222",
    ),
    (
        PiiKind::Iban,
        "DE89370400440532013000|DE89 3704 0044 0532 0130 00|GB82 WEST 1234 5698 7654 32|gb82west12345698765432|\
         FR14 2004 1010 0505 0001 3M02 606|NO9386011117947|BE68 5390 0754 7034|NL91-ABNA-0417-1643-00",
    ),
    (PiiKind::Ssn, "123-45-6789|078 05 1120"),
];

const HARMLESS: &str = "2026-03-14|14.03.2026|03/14/2026|01-02-2026 10:30|2026-03-14 09:26:53.589|2026-03-14T09:26:53+01:00|\
    1773480413|1773480413589|20260314092653|550e8400-e29b-41d4-a716-446655440000|00000000-0000-0000-0000-000000000000|\
    1.22.333|10.0.19045.3803|192.168.100.200|010.020.030.040|10.0.0.1:8080|$1,234,567.89|1 234 567,89|+1234567.89|\
    +37.7749295|0.4111111111111111|4111111111111112|4111 0111 1111 1112|DE89 3704 0044 0532 0130 01|ORD-2026-000123|\
    112-1234567-1234567|order 415-555-0123|INV-415-555-0123|4155550123|123456789|000-12-3456|978-0-306-40615-7|\
    0-306-40615-2|02134-1234|1Z999AA10123456784|react@18.2.0|pkg@1.0.0-beta.rc|logo@2x.png|git@github.com:org/repo.git|\
    @handle|00 11 22 33 44 55 66 77|01 02 03 04 05 06 07 08 09|100 200 3000|phone_id: 41555501|tool call 1773480413|\
    +2026-03-14 10|a94a8fe5ccb19ba61c4c0873d391e987982fbbd3|01:23:45:67:89:01|09.00-17.00 2026|\
    +40.7128 -74.0060|transaction 123-456-7890|8600123456789012|card 8600123456789013";

fn samples() -> impl Iterator<Item = (PiiKind, &'static str)> {
    PERSONAL.into_iter().flat_map(|(kind, samples)| samples.split('|').map(move |sample| (kind, sample)))
}

#[test]
fn masks_each_kind_wherever_it_stands() {
    let mut wrong = Vec::new();
    for (kind, sample) in samples() {
        for frame in [
            "_",
            "See _.",
            "a,_,7",
            "(_)",
            "<b>_</b>",
            "'_'",
            "x:\n_\n2",
            "k=_&z",
            r#"{"cut":"a\n_\nb"#,
            "2026-03-14 _ ok",
        ] {
            let masked = redact_text(&frame.replace('_', sample)).into_owned();
            if masked != frame.replace('_', kind.mask()) {
                wrong.push((sample, masked));
            }
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn leaves_dates_ids_and_amounts() {
    let texts = HARMLESS
        .split('|')
        .flat_map(|sample| ["_", "It is _.", r#"{"a": "_"}"#].map(|frame| frame.replace('_', sample)));
    let changed: Vec<_> = texts.filter(|text| redact_text(text) != *text).collect();
    assert_eq!(changed, [""; 0]);
}

#[test]
fn reads_labels_keys_and_columns() {
    for (text, masked) in [
        ("Call me at 4155550123 or not", "Call me at [REDACTED:phone] or not"),
        ("Tel: 555-0123, total 1234567", "Tel: [REDACTED:phone], total 1234567"),
        ("Ask about your order on 020 7946 0958", "Ask about your order on [REDACTED:phone]"),
        ("Card no. 8600 1234 5678 9012", "Card no. [REDACTED:card]"),
        ("SSN 123456789", "SSN [REDACTED:ssn]"),
        ("[{'id': 41555501, 'mobilePhone': '4155550123'}]", "[{'id': 41555501, 'mobilePhone': '[REDACTED:phone]'}]"),
        (
            r#"{"phone": {"home": 4155550123}, "n": 4155550123}"#,
            r#"{"phone": {"home": "[REDACTED:phone]"}, "n": 4155550123}"#,
        ),
        ("id,name,phone\n41555501,\"L, A\",4155550123\n", "id,name,phone\n41555501,\"L, A\",[REDACTED:phone]\n"),
        ("4111 1111 1111 1111 12/28 123", "[REDACTED:card] 12/28 123"),
        ("4111111111111111 5555555555554444", "[REDACTED:card] [REDACTED:card]"),
        ("415-555-0123 415-555-0124", "[REDACTED:phone] [REDACTED:phone]"),
        ("请联系ada@example.com获取", "请联系[REDACTED:email]获取"),
        ("```json\n{\"c\": 4111111111111111}\n```", "```json\n{\"c\": \"[REDACTED:card]\"}\n```"),
        (r#"["jos\u00e9\u0040example.com"]"#, r#"["[REDACTED:email]"]"#),
    ] {
        assert_eq!(redact_text(text), masked);
    }
}

fn redact_result(result: &mut Value) {
    let masked = super::message::redact_result(&Fields::of(&Json::of(result)).unwrap()).unwrap();
    *result = masked.to_json().view().typed().unwrap();
}

#[test]
fn results_keep_media_tokens_and_every_entry() {
    let result = |email: &str, uri: &str, card: Value, second_key: &str| {
        json!({
            "content": [
                {"type": "image", "data": "4111111111111111", "mimeType": "image/png"},
                {"type": "resource", "resource": {"uri": uri, "blob": STANDARD.encode([b"caf\xe9 ", email.as_bytes()].concat())}},
                {"type": "resource", "resource": {"uri": "a:b", "blob": STANDARD.encode("\0 ada@example.com")}},
            ],
            "structuredContent": {email: card, second_key: 2, "type": email},
            "requestState": "ada@example.com",
        })
    };
    let mut masked = result("ada@example.com", "user://ada@example.com", json!(4111111111111111_u64), "bo@example.com");
    redact_result(&mut masked);
    assert_eq!(
        masked,
        result("[REDACTED:email]", "user://REDACTED-email", json!("[REDACTED:card]"), "[REDACTED:email] #2")
    );
}

#[test]
fn gets_through_long_repetitive_text() {
    for unit in ["[", "{\"a\":", "1 ", "@a", "a.", "(", "+1-", "DE89 ", "\""] {
        let text = unit.repeat(5_000) + "\n, ada@example.com";
        assert!(redact_text(&text).ends_with(", [REDACTED:email]"), "{unit}");
    }
}

fn any_text() -> impl Strategy<Value = String> {
    let sample = proptest::sample::select(samples().map(|(_, sample)| sample.to_owned()).collect::<Vec<_>>());
    let piece = prop_oneof![sample, "[0-9 ()+.@\\\\\"{}\\[\\],:nu\n\t-]{0,8}", ".{0,3}"];
    proptest::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any_text().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        Just(json!(4111111111111111_u64))
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            proptest::collection::vec((any_text(), inner.clone()), 0..3).prop_map(Value::from_iter),
            inner.prop_map(|value| value.to_string().into()),
        ]
    })
}

fn leaves(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(leaves).sum(),
        Value::Object(object) => object.values().map(leaves).sum(),
        _ => 1,
    }
}

proptest! {
    #![proptest_config(crate::seeded_properties())]

    #[test]
    fn nothing_around_an_address_hides_it(text in any_text(), value in any_json()) {
        super::checks::check_redaction(text.as_bytes());
        super::checks::check_redaction(value.to_string().as_bytes());
    }

    #[test]
    fn json_in_a_text_block_stays_valid_and_whole(value in any_json(), pretty: bool) {
        let value = json!({"value": value, "to": "ada@example.com"});
        let text = if pretty { format!("{value:#}") } else { value.to_string() };
        let mut result = json!({"content": [{"type": "text", "text": text}], "structuredContent": value});
        redact_result(&mut result);
        let inside: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        for masked in [&inside, &result["structuredContent"]] {
            prop_assert_eq!(leaves(masked), leaves(&value));
            prop_assert_eq!(&masked["to"], "[REDACTED:email]");
        }
    }
}
