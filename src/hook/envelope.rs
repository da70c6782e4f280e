//! Describes a classified call as an Action Envelope.

use rmcp::model::{CallToolRequestParams, JsonObject};
use serde_json::Value;

use super::arguments::ArgumentsCopy;
use crate::classify::Class;
use crate::decision::canonical::{Sorted, SortedObject, sha256};
use crate::decision::{Action, Agent, Approval, Context, Envelope, Magnitude, Meta, Mode, Params, Target};
use crate::model::RoutedCall;
use crate::support::secret::random_hex;
use crate::support::text::clip;

const REFERENCE_ARGUMENTS: [&str; 5] = ["id", "path", "name", "ref", "key"];
const REFERENCE_BYTES: usize = 256;

pub(super) fn build(
    call: &RoutedCall,
    arguments: &JsonObject,
    class: &Class,
    agent: &Agent,
    mode: Mode,
    traceparent: Option<&str>,
) -> Envelope {
    let (upstream, tool, system) = (&call.upstream, &call.params.name, &call.upstream.target.system);
    let copy = ArgumentsCopy::of(arguments);
    Envelope {
        action: Action { ability: format!("{system}/{tool}"), namespace: system.clone(), verb: class.verb },
        agent: agent.clone(),
        approval: Approval::default(),
        axes: class.axes,
        context: Context {
            classification_source: class.source.as_str(),
            gateway: "reeflex-mcp",
            mode,
            traceparent: traceparent.filter(|text| is_traceparent(text)).map(str::to_owned),
            upstream: upstream.name.clone(),
        },
        magnitude: Magnitude { count: class.count },
        meta: fresh_meta(),
        target: Target {
            arguments_sha256: digest(arguments, &call.params),
            environment: upstream.target.environment,
            kind: tool.to_string(),
            reference: reference(&copy.value),
            system: system.clone(),
            upstream: upstream.name.clone(),
            upstream_sha256: upstream.sha256.clone(),
        },
        params: Params {
            amount: class.money.as_ref().map(|money| money.amount.clone()),
            arguments: copy.value,
            arguments_masked: copy.masked,
            arguments_shortened: copy.shortened,
            currency: class.money.as_ref().map(|money| money.currency.clone()),
            tool_name: tool.to_string(),
            upstream: upstream.name.clone(),
        },
        reeflex_version: "0.1",
        trajectory_ref: (),
    }
}

/// Core takes each nonce once, so every submission needs new ones.
pub(super) fn fresh_meta() -> Meta {
    Meta { nonce: random_hex(), signature: None, timestamp: format!("{:.0}", jiff::Timestamp::now()) }
}

/// A later leg is hashed as an array, so that it cannot pass for any first leg.
fn digest(arguments: &JsonObject, params: &CallToolRequestParams) -> String {
    if params.input_responses.is_none() && params.request_state.is_none() {
        return sha256(&SortedObject(arguments));
    }
    let answers: Option<std::collections::BTreeMap<_, _>> = params
        .input_responses
        .as_ref()
        .map(|answers| answers.iter().map(|(key, answer)| (key, Sorted(answer))).collect());
    sha256(&(SortedObject(arguments), answers, &params.request_state))
}

fn reference(arguments: &Value) -> Option<String> {
    REFERENCE_ARGUMENTS.iter().find_map(|name| match arguments.get(name)? {
        Value::String(text) => Some(clip(text, REFERENCE_BYTES).to_owned()),
        Value::Number(number) => Some(clip(number.as_str(), REFERENCE_BYTES).to_owned()),
        _ => None,
    })
}

/// The W3C form. Anything else from a caller stays out of core's logs.
fn is_traceparent(text: &str) -> bool {
    text.split('-').map(str::len).eq([2, 32, 16, 2])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let numbers = prop::sample::select(vec!["1", "1.0", "1.00", "1e0", "18446744073709551617"]);
        let scalar = prop_oneof![
            Just(Value::Null),
            "[a1é]{0,2}".prop_map(Value::from),
            numbers.prop_map(|text| text.parse().unwrap())
        ];
        scalar.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec(("[abé]", inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    fn with_keys_reversed(value: &Value) -> Value {
        match value {
            Value::Object(fields) => {
                fields.iter().rev().map(|(key, value)| (key.clone(), with_keys_reversed(value))).collect()
            }
            Value::Array(items) => items.iter().map(with_keys_reversed).collect(),
            scalar => scalar.clone(),
        }
    }

    fn digest_of(value: &Value) -> String {
        digest(json!({"a": value}).as_object().unwrap(), &CallToolRequestParams::new("tool"))
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn the_digest_ignores_key_order_and_nothing_else(one in any_json(), other in any_json()) {
            prop_assert_eq!(digest_of(&one), digest_of(&with_keys_reversed(&one)));
            prop_assert_eq!(digest_of(&one) == digest_of(&other), one == other);
        }
    }
}
