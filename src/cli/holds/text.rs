//! Holds as they are laid out in a terminal.

use std::io::IsTerminal;

use console::style;

use crate::approver::{Approval, Summary};
use crate::cli::shared::output::{self, duration, say};
use crate::decision::{GrantScope, GrantTerm, Hold, HoldStatus, Resolution};
use crate::support::text::{clip, escape, shell_word};

/// Each row is a hold, and whether it comes from observe mode.
pub(super) fn table(holds: Vec<(Summary, bool)>) {
    // A person types the start of an id; a script wants all of it.
    let id_bytes = if std::io::stdout().is_terminal() { 8 } else { usize::MAX };
    let rows = holds.into_iter().map(|(hold, is_observed)| {
        let status = format!("{}{}", hold.status.as_str(), if is_observed { " (observe)" } else { "" });
        let status = hold.tally().map_or(status.clone(), |tally| format!("{status}, {tally}"));
        let left = time_left(&hold).unwrap_or_else(|| "-".into());
        let rule = hold.rule.trim_start_matches("reeflex.policy/").to_owned();
        // A session that the gateway made up tells a person nothing.
        let is_named = hold.session != hold.agent && !hold.session.starts_with("mcp-");
        let agent = if is_named { format!("{} ({})", hold.agent, hold.session) } else { hold.agent };
        [
            clip(&hold.id, id_bytes).to_owned(),
            status,
            hold.tool,
            hold.upstream,
            hold.environment,
            rule,
            left,
            agent,
            hold.call,
        ]
    });
    output::table(["ID", "STATUS", "TOOL", "UPSTREAM", "ENVIRONMENT", "RULE", "LEFT", "AGENT", "CALL"], rows);
}

/// `flags` are what a command needs, besides the id, to resolve this hold.
pub(super) fn details(hold: &Hold, summary: &Summary, flags: &str, has_grants: bool) {
    let field = |label: &str, value: &str| say!("{} {value}", style(format!("{label:<12}")).dim());
    field("Tool", &style(&summary.tool).bold().to_string());
    field("Upstream", &summary.upstream);
    field("Call", &summary.call);
    summary.destination.iter().for_each(|destination| field("Goes to", destination));
    summary.target.iter().for_each(|target| field("Target", target));
    field("Environment", &summary.environment);
    match &summary.on_behalf_of {
        Some(person) => field("Agent", &format!("{}, on behalf of {person}", summary.agent)),
        None => field("Agent", &summary.agent),
    }
    field("Effect", &summary.effect.join(", "));
    field("Rule", &summary.rule);
    field("Why", &summary.why);
    field("Time left", &time_left(summary).unwrap_or_else(|| "none".into()));
    say!();
    warn(summary);
    say!("{}", style("Arguments").dim());
    let arguments = format!("{:#}", Summary::arguments(hold));
    arguments.lines().for_each(|line| say!("  {}", escape(line)));
    say!();
    if let Some(also_sent) = Summary::also_sent(hold) {
        say!("{}", style("Also sent").dim());
        format!("{also_sent:#}").lines().for_each(|line| say!("  {}", escape(line)));
        say!();
    }
    // Long arguments scroll the first warning away.
    if arguments.len() > 1000 {
        warn(summary);
    }
    field("Status", summary.status.as_str());
    summary.tally().iter().for_each(|tally| field("Approvals", tally));
    for Approval { by, at, reason } in &summary.approvals {
        field("", &format!("{by} at {at}{}", reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default()));
    }
    if let (Some(name), Some(time)) = (&summary.decided_by, summary.decided) {
        field("Decided", &format!("by {name} at {time}"));
    }
    summary.reason.iter().for_each(|reason| field("Reason", reason));
    field("Hold", &summary.id);
    field("Session", &summary.session);
    field("Raised", &summary.created.to_string());
    field("Expires", &summary.expires.to_string());
    if summary.status == HoldStatus::Pending && !hold.is_observed() {
        let id = shell_word(&hold.id);
        say!(
            "\nTo decide:\n  reeflex-mcp holds approve {id}{flags}\n  reeflex-mcp holds reject {id}{flags} --reason TEXT"
        );
        if let Some(covered) = summary.grant.as_ref().filter(|_| has_grants) {
            say!("To cover later calls of {covered} too:\n  reeflex-mcp holds approve {id}{flags} --for 1h");
        }
    }
}

/// What was just approved or rejected, and what follows.
pub(super) fn outcome(hold: &Hold, resolution: Resolution, is_local: bool) {
    let summary = Summary::for_reader(hold, is_local);
    let Summary { id, tool, upstream, environment, .. } = &summary;
    if let Some(tally) = summary.tally().filter(|_| hold.status == HoldStatus::Pending) {
        say!("Hold {id} is pending, with approvals from {tally}: {tool} on {upstream} ({environment}).");
        if resolution == Resolution::Approve {
            let missing = usize::from(summary.approvals_needed).saturating_sub(summary.approvals.len());
            let people = if missing == 1 { "person" } else { "people" };
            say!("Your approval is recorded, but is not yet enough: {missing} more {people} must approve.");
        }
        return;
    }
    if hold.status == HoldStatus::Pending {
        return say!("Hold {id} is pending again, with no grant: {tool} on {upstream} ({environment}).");
    }
    let name = summary.decided_by.as_deref().unwrap_or("-");
    say!("Hold {id} {} by {name}: {tool} on {upstream} ({environment}).", hold.status.as_str());
    if let Some(tally) = summary.tally().filter(|_| hold.status == HoldStatus::Approved) {
        say!("It has approvals from {tally}.");
    }
    warn(&summary);
    match time_left(&summary).filter(|_| !hold.is_observed()) {
        Some(left) if hold.status == HoldStatus::Approved => {
            say!(
                "Unless a freeze or a rule stops it, it runs once: now if it is waiting, or if the agent repeats it within {left}."
            )
        }
        Some(left) => say!("If the agent repeats it within {left}, it is told so."),
        None => {}
    }
}

fn warn(summary: &Summary) {
    summary.warnings.iter().for_each(|warning| say!("{}", style(format!("WARNING: {warning}")).yellow().bold()));
}

/// What a grant covers, as a sentence.
pub(super) fn grant(scope: &GrantScope, term: GrantTerm) -> String {
    let term =
        term.seconds.map_or("until it is revoked".into(), |seconds| format!("for {}", duration(seconds.get().into())));
    let (covered, rule, agent) = (scope.describe(), scope.rule_name(), &scope.agent);
    escape(&format!(
        "The grant covers later calls of {covered}. It lasts {term}, for the agent {agent} and the rule {rule}."
    ))
    .into_owned()
}

fn time_left(hold: &Summary) -> Option<String> {
    (hold.status != HoldStatus::Consumed && hold.seconds_left > 0).then(|| duration(hold.seconds_left))
}
