//! What the base policy would say of a class of call, for commands that ask no core.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use serde_json::json;

use super::budgets::Budgets;
use super::engine::Policy;
use crate::decision::{Axes, Environment, Verb, Verdict};
use crate::support::error::Result;

type Question = (Verb, Axes, Environment);

/// The verdict while the session is within its budgets. A policy that fails denies, as it does in a core.
pub(crate) fn preview_verdict(verb: Verb, axes: Axes, environment: Environment) -> Verdict {
    // Thousands of tools share a few classes.
    static ANSWERS: LazyLock<Mutex<HashMap<Question, Verdict>>> = LazyLock::new(Mutex::default);
    let question = (verb, axes, environment);
    *ANSWERS.lock().entry(question).or_insert_with(|| {
        ask(question).inspect_err(|cause| tracing::error!("the base policy failed: {cause}")).unwrap_or(Verdict::Deny)
    })
}

/// Asks about the first call of a session, on one object and with no money.
fn ask((verb, axes, environment): Question) -> Result<Verdict> {
    static POLICY: LazyLock<Result<Policy>> = LazyLock::new(|| Policy::base(&Budgets::default()));
    let envelope = json!({
        "action": {"verb": verb}, "axes": axes, "target": {"environment": environment},
        "magnitude": {"count": 1}, "provenance": {"undeclared": []},
    });
    let unspent = json!({"total_count": 0, "count_by_verb": {}, "count_by_externality": {}, "amount_by_currency": {}});
    Ok(POLICY.as_ref().map_err(Clone::clone)?.evaluate(&envelope, &unspent)?.verdict)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decision::{BlastRadius, Externality, Reversibility};

    #[test]
    fn only_an_irreversible_and_wide_call_in_production_is_stopped() {
        use {BlastRadius::*, Environment::*, Reversibility::*};

        for (reversibility, blast_radius, environment, expected) in [
            (Irreversible, Systemic, Production, Verdict::Deny),
            (Irreversible, Broad, Production, Verdict::RequireApproval),
            (Irreversible, Scoped, Production, Verdict::Allow),
            (Irreversible, Systemic, Staging, Verdict::Allow),
            (Recoverable, Systemic, Production, Verdict::Allow),
            (Reversible, Single, Dev, Verdict::Allow),
        ] {
            for (verb, externality) in [(Verb::Read, Externality::Internal), (Verb::Delete, Externality::Outbound)] {
                let question = (verb, Axes { blast_radius, externality, reversibility }, environment);
                assert_eq!(ask(question).unwrap(), expected, "{question:?}");
            }
        }
    }
}
