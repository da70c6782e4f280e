//! How calls are classed, and the operator's ways to see and steer that.

mod conditions;
mod drafting;
mod envelopes;
mod extending;
mod hiding;
mod inspecting;
mod pins;
mod spelling;
mod starters;

use serde_json::{Value, json};

use crate::support::{Client, Gateway, Hello, Lab, Upstream, Via, tool};

/// A lab on the bundled core, whose upstream `up` lists these tools.
async fn lab_with(tools: &[&str]) -> (Lab, Upstream) {
    let (lab, upstream) = Lab::on_bundled_core().await;
    *upstream.tools.lock() = tools.iter().copied().map(tool).collect();
    (lab, upstream)
}

fn called(upstream: &Upstream) -> Vec<String> {
    upstream.calls().iter().map(|call| call["name"].as_str().unwrap().to_owned()).collect()
}

/// An envelope's verb, axes and count, on one line.
fn class_of(envelope: &Value) -> String {
    let [reversibility, radius, externality] =
        ["reversibility", "blast_radius", "externality"].map(|axis| envelope["axes"][axis].as_str().unwrap());
    let (verb, count) = (envelope["action"]["verb"].as_str().unwrap(), &envelope["magnitude"]["count"]);
    format!("{verb} {reversibility} {radius} {externality} {count}")
}

const MAPPING: &str = r#"
tools:
  wipe:
    verb: delete
    axes: {reversibility: irreversible, blast_radius: by_count, externality: internal}
    magnitude: {from_arg: paths}
    when:
      - {arg: paths, matches: "/etc/**", axes: {blast_radius: systemic}}
      - {arg: volume, in: [backups, ledger], axes: {blast_radius: broad}}
      - {arg: dry_run, equals: true, verb: read, axes: {reversibility: reversible}}
  create_refund:
    verb: transact
    axes: {reversibility: irreversible, blast_radius: single, externality: outbound}
    amount: {from_arg: amount, currency_arg: currency, minor_units: true}
"#;
