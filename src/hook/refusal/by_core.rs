//! The refusals that follow from core's answer, or from its lack of one: denials, holds and rejections.

use super::Refusal;
use crate::audit::Outcome;
use crate::decision::decider::unmarked_if_own;
use crate::decision::{CoreError, Decision, Hold, Ruling, Then, is_a_budget, is_for_our_rule};
use crate::hook::Case;
use crate::hook::holds::known_hold::KnownHold;
use crate::hook::reply::stamp::Ran;
use crate::support::masking::excerpt;
use crate::support::text::shell_word;
use crate::wire::Key;

const OTHER_AGENT: &str = "An approval belongs to the agent that asked for it. Unless the config sets `agent.id`, that \
    id follows the config's path, so the operator must set it for a run to be resumed from another folder or machine.";

impl Refusal {
    pub(in crate::hook) fn core_failed(error: &CoreError) -> Self {
        let text = match error {
            CoreError::Unreachable(_) => format!("reeflex-core unreachable -- failing closed: {error}"),
            CoreError::Refused { status: 401 | 403, .. } => {
                format!(
                    "reeflex-core refused the gateway's token -- failing closed: {error}; the operator must check REEFLEX_CORE_TOKEN"
                )
            }
            CoreError::Refused { .. } => {
                format!("reeflex-core gave no decision -- failing closed: it answered {error}")
            }
            CoreError::Malformed(_) => format!("reeflex-core gave a malformed decision -- failing closed: {error}"),
            CoreError::UnknownDecision(_) => format!("{error} from reeflex-core -- failing closed"),
        };
        Self::new(Outcome::CoreUnavailable, error.to_string(), text)
    }

    /// Core may have allowed the call, but a person may have decided otherwise.
    pub(in crate::hook) fn holds_unread(error: &CoreError) -> Self {
        let note = "(Core's list of holds cannot be read, so a person's decision on this call may be unknown.)";
        Self::core_failed(error).noting(Some(note.into()))
    }

    pub(in crate::hook) fn denied(decision: &Decision, case: &Case) -> Self {
        let Decision { reason, rule, decision_id, .. } = decision;
        let text = format!(
            "denied -- {reason} [rule={rule}] decision_id={}{}",
            or_none(decision_id),
            floor_advice(case, rule)
        );
        let (ran, note) = match decision.hold_failure() {
            // A caller that names a hold asks about that one call, which a "no" would have it make twice.
            Some("consumed" | "already_consumed") if case.named_hold.is_some() && !case.has_waited => {
                let note = match case.named_hold_ran {
                    Ran::Yes => "This call has already run on this approval, and was not run again.",
                    Ran::No => "This approval was spent on a call that was never sent. The call needs a new one.",
                    Ran::Unknown => "This approval was spent on a call that may have run, so it was not run again.",
                };
                (case.named_hold_ran, Some(note))
            }
            Some("consumed" | "already_consumed") => {
                (Ran::No, Some("An identical call has already run on this approval, so this one did not run."))
            }
            Some("actor_mismatch") => (Ran::No, Some(OTHER_AGENT)),
            _ => (Ran::No, None),
        };
        Self { ran, ..Self::new(Outcome::Denied, "", text) }.noting(note.map(str::to_owned))
    }

    pub(in crate::hook) fn allowed_unasked(ruling: &Ruling) -> Self {
        let rule = ruling.rule_name();
        let text = format!(
            "denied -- a person must approve this call, but core allowed it without asking one, so it cannot be held: {} [rule={rule}]. \
             The operator must have core's policy hold calls that do not declare their risk, or use the bundled core.",
            ruling.reason()
        );
        Self::new(Outcome::GuardRefused, format!("core did not hold it for rule {rule}"), text)
    }

    pub(in crate::hook) fn approvers_not_counted(ruling: &Ruling, people: u8) -> Self {
        let rule = ruling.rule_name();
        let text = format!(
            "denied -- {people} people must approve this call, but core cannot count approvers [rule={rule}]. \
             The operator must use the bundled core, or take `approvers` out of the rule."
        );
        Self::new(Outcome::GuardRefused, format!("core cannot count the approvers of rule {rule}"), text)
    }

    pub(in crate::hook) fn bad_hold(problem: &str, hold_id: &str) -> Self {
        let text = format!(
            "denied -- reeflex_hold_{problem} [rule=reeflex.core/hold_validation] hold_id={}",
            excerpt(hold_id, 128)
        );
        let causes = || format!("That hold is for another call, or another agent. {OTHER_AGENT}");
        Self::new(Outcome::Denied, format!("reeflex_hold_{problem}"), text)
            .noting((problem == "envelope_mismatch").then(causes))
    }

    pub(in crate::hook) fn held(decision: &Decision, case: &Case) -> Self {
        let Decision { rule, decision_id, hold_id, expires_ts, .. } = decision;
        let text = format!(
            "held for approval -- {} hold_id={} expires_ts={} decision_id={}. {}{}",
            why_held(decision, case),
            or_none(hold_id),
            or_none(expires_ts),
            or_none(decision_id),
            hold_advice(or_none(hold_id), rule, case),
            floor_advice(case, rule)
        );
        Self::new(Outcome::Held, "", text).on_hold(hold_id.clone(), expires_ts.clone())
    }

    pub(in crate::hook) fn still_held(decision: &Decision, hold: &KnownHold, case: &Case) -> Self {
        let ruled =
            case.envelope.ruled(Then::Hold).map(|ruling| format!("{} [rule={}] ", ruling.reason(), ruling.rule_name()));
        let text = format!(
            "still held for approval (not yet resolved) -- hold_id={} expires_ts={} decision_id={} (original decision_id={}). {}{}",
            hold.id,
            or_none(&hold.expires_ts),
            or_none(&decision.decision_id),
            or_none(&hold.decision_id),
            ruled.unwrap_or_default(),
            hold_advice(&hold.id, &hold.rule, case)
        );
        Self::new(Outcome::Held, "still held", text).on_hold(Some(hold.id.clone()), hold.expires_ts.clone())
    }

    pub(in crate::hook) fn rejected(
        decision_id: Option<&str>,
        hold_id: &str,
        stored: Option<Hold>,
        is_local: bool,
    ) -> Self {
        let (approver, reason) = stored.map(|hold| (hold.decider(), hold.reason)).unwrap_or_default();
        let approver = approver.as_deref().map(|name| if is_local { unmarked_if_own(name) } else { name });
        let text = format!(
            "denied -- reeflex_hold_rejected [rule=reeflex.core/hold_validation] decision_id={} hold_id={hold_id}. \
             This call was rejected by {}; do not retry it. Reason: {}",
            decision_id.unwrap_or("none"),
            approver.unwrap_or("an approver"),
            reason.as_deref().filter(|reason| !reason.is_empty()).unwrap_or("none given")
        );
        Self::new(Outcome::Denied, "rejected", text).with(Key::HoldId, Some(hold_id))
    }

    fn on_hold(self, id: Option<String>, expires_ts: Option<String>) -> Self {
        Self { hold_id: id.clone(), ..self }.with(Key::HoldId, id).with(Key::ExpiresTs, expires_ts)
    }
}

fn or_none(id: &Option<String>) -> &str {
    id.as_deref().unwrap_or("none")
}

/// Core cannot know why one of our rules had the call held, and takes it for a call of unknown risk.
fn why_held(decision: &Decision, case: &Case) -> String {
    let of_core = format!("{} [rule={}]", decision.reason, decision.rule);
    let Some(ruling) = case.envelope.ruled(Then::Hold) else { return of_core };
    let of_rule = format!("{} [rule={}]", ruling.reason(), ruling.rule_name());
    if is_for_our_rule(&decision.rule) { of_rule } else { format!("{of_core}; {of_rule}") }
}

fn hold_advice(hold_id: &str, rule: &str, case: &Case) -> String {
    let several = case.envelope.needs_several_approvers();
    let who = several.map_or("a person".into(), |(_, people)| format!("{people} different people"));
    let budget = match is_a_budget(rule) {
        true => {
            " This hold is caused by a budget that the session has spent, so later calls may be held too. The operator can raise it: \
             local_core.budgets in the config for the bundled core, then `reeflex-mcp reload`; or the policy's limits in reeflex-core."
        }
        false => "",
    };
    format!(
        "Nothing ran. Ask {who} to review it with `reeflex-mcp holds show {}`; once it is approved, repeat this exact call.{budget}",
        shell_word(hold_id)
    )
}

fn floor_advice(case: &Case, rule: &str) -> String {
    if !case.class.source.is_unmapped_floor() || rule.ends_with("/frozen") || rule.ends_with("/hold_validation") {
        return String::new();
    }
    let upstream = shell_word(&case.envelope.params.upstream);
    format!(
        " This tool is unmapped, so it got the most cautious class ({}). The operator can map it with `reeflex-mcp mappings init {upstream}`.",
        case.class.why
    )
}
