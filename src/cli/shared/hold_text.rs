//! Holds as they are laid out in a terminal.

use std::io::IsTerminal;

use console::style;
use jiff::Timestamp;

use super::output::{self, say};
use crate::approver::Summary;
use crate::decision::{Hold, HoldStatus};
use crate::support::text::{clip, escape, shell_word};

/// Each row is a hold, and whether it comes from observe mode.
pub(crate) fn table(holds: Vec<(Summary, bool)>) {
    // A person types the start of an id; a script wants all of it.
    let id_bytes = if std::io::stdout().is_terminal() { 8 } else { usize::MAX };
    let rows = holds.into_iter().map(|(hold, is_observed)| {
        let status = format!("{}{}", hold.status.as_str(), if is_observed { " (observe)" } else { "" });
        let left = time_left(&hold).unwrap_or_else(|| "-".into());
        let rule = hold.rule.trim_start_matches("reeflex.policy/").to_owned();
        [
            clip(&hold.id, id_bytes).to_owned(),
            status,
            hold.tool,
            hold.upstream,
            hold.environment,
            rule,
            left,
            hold.agent,
        ]
    });
    output::table(["ID", "STATUS", "TOOL", "UPSTREAM", "ENVIRONMENT", "RULE", "LEFT", "AGENT"], rows);
}

/// `flags` are what a command needs, besides the id, to resolve this hold.
pub(crate) fn details(hold: &Hold, flags: &str) {
    let summary = Summary::of(hold);
    let field = |label: &str, value: &str| say!("{} {value}", style(format!("{label:<12}")).dim());
    field("Tool", &style(&summary.tool).bold().to_string());
    field("Upstream", &summary.upstream);
    summary.target.iter().for_each(|target| field("Target", target));
    field("Environment", &summary.environment);
    match &summary.on_behalf_of {
        Some(person) => field("Agent", &format!("{}, on behalf of {person}", summary.agent)),
        None => field("Agent", &summary.agent),
    }
    field("Effect", &summary.effect.join(", "));
    field("Rule", &summary.rule);
    field("Why", &summary.why);
    field("Time left", &time_left(&summary).unwrap_or_else(|| "none".into()));
    say!();
    warn(&summary);
    say!("{}", style("Arguments").dim());
    let arguments = format!("{:#}", Summary::arguments(hold));
    arguments.lines().for_each(|line| say!("  {}", escape(line)));
    say!();
    // Long arguments scroll the first warning away.
    if arguments.len() > 1000 {
        warn(&summary);
    }
    field("Status", summary.status.as_str());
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
    }
}

/// What was just approved or rejected, and what follows.
pub(crate) fn outcome(hold: &Hold) {
    let summary = Summary::of(hold);
    let Summary { id, tool, upstream, environment, .. } = &summary;
    let name = summary.decided_by.as_deref().unwrap_or("-");
    say!("Hold {id} {} by {name}: {tool} on {upstream} ({environment}).", hold.status.as_str());
    warn(&summary);
    match time_left(&summary).filter(|_| !hold.is_observed()) {
        Some(left) if hold.status == HoldStatus::Approved => {
            say!("It runs once if the agent repeats it within {left}.")
        }
        Some(left) => say!("If the agent repeats it within {left}, it is told so."),
        None => {}
    }
}

fn warn(summary: &Summary) {
    summary.warnings.iter().for_each(|warning| say!("{}", style(format!("WARNING: {warning}")).yellow().bold()));
}

fn time_left(hold: &Summary) -> Option<String> {
    match hold.expires.as_second() - Timestamp::now().as_second() {
        _ if hold.status == HoldStatus::Consumed => None,
        ..=0 => None,
        seconds @ ..60 => Some(format!("{seconds}s")),
        seconds @ ..3600 => Some(format!("{}m {}s", seconds / 60, seconds % 60)),
        seconds => Some(format!("{}h {}m", seconds / 3600, seconds % 3600 / 60)),
    }
}
