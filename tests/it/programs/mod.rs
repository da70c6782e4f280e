//! What a program or a CI job relies on, with nobody watching.

mod answers;
mod doctor;
mod gates;
mod runs;
mod state_folder;

use serde_json::{Value, json};

use crate::support::{Answer, Lab, Upstream, Via};

/// A policy that gives every call this answer.
fn answer_all(lab: &mut Lab, decision: &Value) {
    lab.scratch.write("policy/all.rego", format!("package reeflex.policy\ndecision := {decision}\n"));
    lab.config["local_core"] = json!({"policy_dir": "policy"});
}

/// The `outcome` and `ran` of a result or an error.
#[track_caller]
fn ending(answer: &Answer) -> [&str; 2] {
    let stamp = answer.0.pointer("/result/_meta/reeflex").or(answer.0.pointer("/error/data/reeflex"));
    let stamp = stamp.unwrap_or_else(|| panic!("no stamp in {}", answer.0));
    ["outcome", "ran"].map(|key| stamp[key].as_str().unwrap())
}
