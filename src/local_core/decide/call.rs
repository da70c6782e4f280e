//! An envelope from any adapter, checked and normalised as reeflex-core does it.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::words;
use crate::decision::canonical::Sorted;
use crate::decision::{Environment, Hold, Leg, Ruling, Then, Verb};
use crate::local_core::failure::Failure;

/// Each axis with its values. The last is the most severe, which is what an unknown one counts as.
const AXES: [(&str, &[&str]); 3] = [
    ("blast_radius", &["single", "scoped", "broad", "systemic"]),
    ("externality", &["internal", "outbound", "physical"]),
    ("reversibility", &["reversible", "recoverable", "irreversible"]),
];

pub(crate) struct Call {
    /// An object, and so are its `action`, `agent`, `approval`, `axes`, `magnitude`, `provenance` and `target`.
    pub envelope: Value,
    pub verb: Verb,
    pub count: f64,
    pub ruling: Option<Ruling>,
}

impl Call {
    pub(crate) fn normalize(mut envelope: Value) -> Result<Self, Failure> {
        // Only an object has a field, so this also proves the shape of all that is assigned to below.
        let spelt_verb = words::verb(required(&envelope, "action", "verb")?);
        let environment = words::environment(required(&envelope, "target", "environment")?);
        required(&envelope, "agent", "session_id")?;
        for part in ["axes", "magnitude"] {
            if !envelope[part].is_object() && !envelope[part].is_null() {
                return Err(Failure::invalid_envelope(format!("{part} must be an object")));
            }
        }
        let count = normalize_count(&mut envelope["magnitude"]["count"])?;
        normalize_params(&mut envelope["params"])?;

        let mut undeclared = normalize_axes(&mut envelope["axes"]);
        let verb = match spelt_verb {
            _ if envelope["action"]["ability"].as_str().is_some_and(words::names_a_delete) => Verb::Delete,
            Some(verb) => verb,
            None if envelope["axes"]["reversibility"] == "irreversible" => Verb::Delete,
            None => Verb::Update,
        };
        envelope["action"]["verb"] = verb.as_str().into();
        envelope["target"]["environment"] = environment.unwrap_or(Environment::Production).as_str().into();
        undeclared.extend(spelt_verb.is_none().then(|| "action.verb".to_owned()));
        undeclared.extend(environment.is_none().then(|| "target.environment".to_owned()));
        undeclared.sort();
        envelope["provenance"] = json!({ "undeclared": undeclared });

        let approval = &mut envelope["approval"];
        if !approval.is_object() {
            *approval = Value::Null;
        }
        approval["present"] = (approval["present"] == true).into();
        let ruling = envelope.pointer("/context/ruling").and_then(|ruling| Ruling::deserialize(ruling).ok());
        Ok(Self { envelope, verb, count, ruling })
    }

    /// The call that `hold` was raised for, whose envelope is normalised already.
    pub(super) fn held_by(hold: &Hold) -> Option<Self> {
        let envelope = hold.envelope.clone();
        let (verb, count) =
            (envelope["action"]["verb"].as_str()?.parse().ok()?, envelope["magnitude"]["count"].as_f64()?);
        let ruling = Ruling::deserialize(&envelope["context"]["ruling"]).ok();
        Some(Self { envelope, verb, count, ruling })
    }

    /// Whether one of our gateways sent it, and will obey. Only those get what this core adds to the life of a hold.
    pub(super) fn is_enforced_by_us(&self) -> bool {
        let context = &self.envelope["context"];
        context["gateway"] == "reeflex-mcp" && context["mode"] == "enforce"
    }

    /// It only answers what its upstream asked, in a call that a person has let run.
    pub(super) fn continues_an_approved_call(&self) -> bool {
        self.is_enforced_by_us() && Leg::deserialize(&self.envelope["context"]["leg"]).is_ok_and(|leg| leg.approved)
    }

    pub(super) fn text(&self, part: &str, field: &str) -> Option<String> {
        self.envelope[part][field].as_str().map(str::to_owned)
    }

    /// The ruling, if its rule says `then`.
    pub(super) fn ruled(&self, then: Then) -> Option<&Ruling> {
        self.ruling.as_ref().filter(|ruling| ruling.then == Some(then))
    }

    /// For a call that left its risk undeclared only to be held: the envelope with its true class put back.
    pub(super) fn with_true_class(&self) -> Option<Value> {
        let undeclared = self.envelope["provenance"]["undeclared"].as_array()?;
        let ruling = self.ruled(Then::Hold).filter(|_| undeclared.contains(&"axes.blast_radius".into()))?;
        let mut envelope = self.envelope.clone();
        envelope["axes"]["blast_radius"] = ruling.axes.blast_radius.as_str().into();
        envelope["axes"]["reversibility"] = ruling.axes.reversibility.as_str().into();
        envelope["target"]["environment"] = ruling.environment.as_str().into();
        envelope["provenance"]["undeclared"] = json!([]);
        Some(envelope)
    }

    pub(crate) fn session(&self) -> &str {
        self.envelope["agent"]["session_id"].as_str().unwrap_or_default()
    }

    pub(super) fn claims_approval(&self) -> bool {
        self.envelope["approval"]["present"] == true
    }

    /// An id in `approval`.
    pub(super) fn claimed(&self, field: &str) -> Option<&str> {
        self.envelope["approval"][field].as_str().filter(|id| !id.is_empty())
    }

    /// The currency and the amount, if the call moves money.
    pub(super) fn money(&self) -> Option<(&str, f64)> {
        let params = &self.envelope["params"];
        Some((params["currency"].as_str()?, params["amount"].as_f64()?))
    }

    /// What an approval is bound to. reeflex-core hashes JSON in which all but printable ASCII is escaped.
    pub(super) fn hash(&self) -> String {
        let parts = ["action", "axes", "magnitude", "target"];
        let bound: Value = parts.into_iter().map(|part| (part, self.envelope[part].clone())).collect();
        let mut ascii = String::new();
        for unit in serde_json::to_string(&Sorted(&bound)).unwrap_or_default().encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ ..=b'~') => ascii.push(byte.into()),
                _ => _ = write!(ascii, "\\u{unit:04x}"),
            }
        }
        hex::encode(Sha256::digest(ascii))
    }
}

fn required<'a>(envelope: &'a Value, part: &str, field: &str) -> Result<&'a str, Failure> {
    let text = envelope[part][field].as_str().filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| Failure::invalid_envelope(format!("{part}.{field} is required, as a string")))
}

fn normalize_count(count: &mut Value) -> Result<f64, Failure> {
    if count.is_null() {
        *count = 1.into();
    }
    let is_whole = count.as_number().is_some_and(|number| number.as_str().bytes().all(|byte| byte.is_ascii_digit()));
    let valid = count.as_f64().filter(|count| is_whole && *count >= 1.0);
    valid.ok_or_else(|| Failure::invalid_envelope("magnitude.count must be an integer of 1 or more"))
}

fn normalize_params(params: &mut Value) -> Result<(), Failure> {
    if !params.is_object() {
        *params = json!({});
    }
    if let Some(amount) = params.get("amount").filter(|amount| amount.is_number()) {
        amount.as_f64().ok_or_else(|| Failure::invalid_envelope("params.amount must be a finite number"))?;
        params["currency"] = words::currency(params["currency"].as_str().unwrap_or_default()).into();
    }
    Ok(())
}

/// Returns the paths of the axes that had to be guessed.
fn normalize_axes(axes: &mut Value) -> Vec<String> {
    let mut undeclared = Vec::new();
    for (axis, known) in AXES {
        let written = axes[axis].as_str().unwrap_or_default();
        if known.contains(&written) {
            continue;
        }
        // `Broad` gets the severest value but is not called a guess, which in production means deny, not hold.
        if !known.contains(&words::fold(written).as_str()) {
            undeclared.push(format!("axes.{axis}"));
        }
        axes[axis] = known.last().copied().into();
    }
    undeclared
}
