//! `audit search`: prints the calls that match, each as soon as it is found.

use std::process::ExitCode;

use console::{Alignment, pad_str, style};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;

use super::when;
use crate::audit::{Found, NamePattern, Outcome, Query, RecordedCall, Search};
use crate::cli::shared::audit_files::{FileArgs, no_records};
use crate::cli::shared::output::say;
use crate::decision::{Environment, Mode, Then, Verb, Verdict};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

/// The widths are fixed, because a row is printed before the next is known. A longer cell is not cut.
const COLUMNS: [(&str, usize); 7] =
    [("TIME (UTC)", 19), ("WHO", 32), ("WHAT", 28), ("VERB", 8), ("ENVIRONMENT", 11), ("OUTCOME", 11), ("WHY", 0)];

/// List who did what, when, and who allowed it
#[derive(Debug, clap::Args)]
#[command(after_help = "With no FILE it also reads the rotations of audit.path.\n\n\
    Examples:\n  reeflex-mcp audit search --verb delete --environment production --since 30d\n  \
    reeflex-mcp audit search gateway-*.jsonl* --agent ada@example.com --tool 'crm__*' --json")]
pub(super) struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Only this caller, by name, agent id or session id; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    agent: Option<NamePattern>,
    /// Only this tool (by its own or full name), prompt or resource URI; `*` stands for any text
    #[arg(long, value_name = "NAME")]
    tool: Option<NamePattern>,
    /// Only calls with this verb: read, create, update, delete, execute, transact or emit
    #[arg(long)]
    verb: Option<Verb>,
    /// Only calls in this environment: production, staging or dev
    #[arg(long)]
    environment: Option<Environment>,
    /// From this date, time or age, such as 2026-11-01, 2026-11-01T14:00 or 30d; in UTC unless it has an offset
    #[arg(long, value_name = "WHEN", value_parser = when::since)]
    since: Option<Timestamp>,
    /// Up to this date, time or age; a date includes the whole day
    #[arg(long, value_name = "WHEN", value_parser = when::until)]
    until: Option<Timestamp>,
    /// Print JSON, with each call's whole record
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<ExitCode> {
    let Args { files, agent, tool, verb, environment, since, until, json } = args;
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        return Err(Error::usage("--since is later than --until, so no call can match").with_hint("swap the two"));
    }
    let mut search = Search::new(Query { agent, tool, verb, environment, since, until });
    let mut listing = Listing { is_json: json, ..Listing::default() };
    let files = files.with_rotations();
    files.read_by_time_without_a_bar(|place, line| search.add(place, line, |found| listing.show(&found)))?;
    let skipped_lines = search.skipped_lines;
    if search.records == 0 && skipped_lines > 0 {
        return Err(no_records(skipped_lines));
    }
    search.finish().for_each(|found| listing.show(&found));
    listing.end(skipped_lines);
    Ok(if listing.changed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[derive(Default)]
struct Listing {
    is_json: bool,
    calls: u64,
    never_ended: u64,
    changed: u64,
}

#[derive(Serialize)]
struct JsonRow<'a> {
    /// First, so that a forged member of the same name cannot take the place of ours in a reader that keeps the last.
    #[serde(flatten)]
    record: IndexMap<String, &'a RawValue>,
    file: &'a str,
    line: u64,
    never_ended: bool,
    intact: bool,
}

impl Listing {
    const JSON_START: &str = r#"{"version":1,"calls":["#;

    fn show(&mut self, found: &Found) {
        let (never_ended, intact) = (!found.has_ended(), found.is_intact());
        if self.is_json {
            let record = serde_json::from_slice(&found.text).unwrap_or_default();
            let row = JsonRow { record, file: &found.file, line: found.line, never_ended, intact };
            let lead = if self.calls == 0 { Self::JSON_START } else { "," };
            say!("{lead}{}", serde_json::to_string(&row).unwrap_or_default());
        } else {
            if self.calls == 0 {
                say!("{}", style(row(COLUMNS.map(|(title, _)| title.to_owned()))).bold());
            }
            let warning = match intact {
                true => String::new(),
                false => format!("  CHANGED: {}, line {} does not match its signature", found.file, found.line),
            };
            say!("{}{}", row(cells(found)), style(escape(&warning)).red());
        }
        self.calls += 1;
        self.never_ended += u64::from(never_ended);
        self.changed += u64::from(!intact);
    }

    fn end(&self, skipped_lines: u64) {
        let Self { calls, never_ended, changed, .. } = *self;
        if self.is_json {
            return say!(r#"{}],"skipped_lines":{skipped_lines}}}"#, if calls == 0 { Self::JSON_START } else { "" });
        }
        if calls == 0 {
            say!("No recorded call matches.")
        } else {
            say!("\n{calls} call(s).")
        }
        if never_ended > 0 {
            say!("{never_ended} never ended, and may have run: they are still running, or their gateway was killed.");
        }
        if changed + skipped_lines > 0 {
            say!("{changed} changed and {skipped_lines} unreadable line(s); `reeflex-mcp audit verify` names them.");
        }
    }
}

fn row(cells: [String; COLUMNS.len()]) -> String {
    let padded = cells.iter().zip(COLUMNS).map(|(cell, (_, width))| {
        pad_str(&escape(if cell.is_empty() { "-" } else { cell }), width, Alignment::Left, None).into_owned()
    });
    Vec::from_iter(padded).join("  ")
}

fn cells(found: &Found) -> [String; COLUMNS.len()] {
    let call = &found.call;
    [
        call.time.strftime("%F %T").to_string(),
        match &call.agent.on_behalf_of {
            Some(name) => format!("{name} ({})", call.agent.id),
            None => call.agent.id.clone(),
        },
        match &call.method {
            Some(method) => format!("{method} {}", call.tool),
            None => call.full_name(),
        },
        call.verb.map(|verb| verb.to_string()).unwrap_or_default(),
        call.environment.map(|environment| environment.to_string()).unwrap_or_default(),
        if found.has_ended() { call.outcome.clone() } else { "never ended".into() },
        why(call),
    ]
}

/// Who or what let it run, or stopped it.
fn why(call: &RecordedCall) -> String {
    let names = call.approved_by.iter().map(|approver| match approver.verified {
        true => approver.name.clone(),
        false => format!("{} (unverified)", approver.name),
    });
    let names = Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty());
    let names = names.as_deref().unwrap_or("someone whom the record does not name");
    let was_stopped_by_us = call.ended(Outcome::GuardRefused) || call.ended(Outcome::ObligationRefused);
    match (call.verdict, &call.grant_id, &call.hold_id) {
        _ if call.method.is_some() => call.detail.clone().unwrap_or_default(),
        _ if call.exempt_under.is_some() => "exempt by its mapping".into(),
        _ if call.mode == Mode::Observe && call.verb.is_some() => match call.stop(&[]) {
            Some((_, rule)) if call.verdict.is_some_and(|verdict| verdict != Verdict::Allow) => {
                format!("observe mode; {rule} would stop it")
            }
            _ => "observe mode".into(),
        },
        _ if was_stopped_by_us => call.detail.clone().unwrap_or_default(),
        (Some(Verdict::Allow), Some(grant), _) => format!("granted by {names} (grant {grant})"),
        (Some(Verdict::Allow), None, Some(hold)) => format!("approved by {names} (hold {hold})"),
        (Some(Verdict::Allow), None, None) => format!("rule {}", call.ruled(Then::Allow).unwrap_or(&call.rule)),
        (.., hold) => match (call.stop(&[]).filter(|(_, rule)| !rule.is_empty()), hold) {
            (Some((_, rule)), Some(hold)) => format!("rule {rule} (hold {hold})"),
            (Some((_, rule)), None) => format!("rule {rule}"),
            (None, _) => call.detail.clone().unwrap_or_default(),
        },
    }
}
