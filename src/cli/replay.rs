//! `reeflex-mcp replay`: judges past calls and policy tests under the present config, and sums up what differs.

use std::collections::BTreeMap;
use std::process::ExitCode;

use console::style;
use serde::Serialize;

use super::shared::audit_files::FileArgs;
use super::shared::output::{self, say};
use crate::audit::{HasRecord, Place, RecordedCall, Unfinished};
use crate::config::Config;
use crate::decision::Then;
use crate::replay::{NO_UPSTREAM, PastCall, Replayed, Replayer, SeenTools};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

const MOST_ROWS: usize = 200;
const MOST_PROBLEMS: usize = 20;

/// Judge past calls under the present config, running none
#[derive(Debug, clap::Args)]
#[command(after_help = "It reads audit files, and lines such as\n  \
    {\"tool\": \"shell__run_command\", \"arguments\": {\"command\": \"git push -f\"}, \"expect\": \"hold\"}\n\
    where `expect` is allow, hold or deny. It exits 1 if an `expect` differs. It starts no upstream and asks no core.\n\n\
    Examples:\n  reeflex-mcp replay\n  reeflex-mcp replay policy-tests.jsonl")]
pub(super) struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Print JSON, with every call
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    version: u32,
    summary: Summary,
    /// In text, only those that changed, differ from their `expect`, or have nothing to compare with and are stopped.
    calls: Vec<Row>,
    /// The first lines that could not be read.
    problems: Vec<String>,
    caveat: Option<String>,
}

#[derive(Default, Serialize)]
struct Summary {
    calls: u64,
    #[serde(flatten)]
    results: BTreeMap<&'static str, u64>,
    changed: u64,
    expected: u64,
    mismatched: u64,
    approximate: u64,
    never_ended: u64,
    /// They are denied whatever the rules say, so a misspelt name would pass for a working `deny`.
    without_upstream: u64,
    unreadable: u64,
    /// Unreadable lines but for torn audit records, which a crash leaves behind.
    #[serde(skip)]
    faulty: u64,
    #[serde(skip)]
    notable: usize,
}

#[derive(Serialize)]
struct Row {
    file: String,
    line: u64,
    #[serde(flatten)]
    call: Replayed,
}

struct CallAtLine {
    file: String,
    line: u64,
    call: PastCall,
}

impl HasRecord for CallAtLine {
    fn record(&self) -> Option<&RecordedCall> {
        self.call.record.as_ref()
    }
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let config = args.files.config.load()?;
    let report = replay(&config, args)?;
    let Summary { calls, mismatched, unreadable, faulty, .. } = report.summary;
    if let Some(first) = report.problems.first().filter(|_| calls == 0) {
        return Err(Error::new(format!("none of the {unreadable} line(s) can be replayed; {first}"))
            .with_hint(r#"give an audit file, or lines of {"tool": ..., "arguments": {...}, "expect": ...}"#));
    }
    if args.json {
        output::json(&report)?
    } else {
        report.show()
    }
    Ok(if mismatched + faulty == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The lines are read twice, because a tool's class can depend on the names of the others.
fn replay(config: &Config, args: &Args) -> Result<Report> {
    let (mut seen, mut piped) = (SeenTools::default(), (!args.files.are_all_files()).then(Vec::new));
    args.files.read_by_time(|place, line| {
        PastCall::parse(line).into_iter().flatten().for_each(|call| seen.note(config, &call));
        piped.iter_mut().for_each(|lines| lines.push((place.file.to_owned(), place.line, line.to_vec())));
    })?;
    let mut replayer = Replayer::new(config, seen)?;
    let mut report = Report { version: 1, caveat: replayer.preview.caveat.clone(), ..Report::default() };
    report.summary.results = Then::ALL.iter().map(|then| (then.as_str(), 0)).collect();
    let mut judge = |report: &mut Report, CallAtLine { file, line, call }| {
        report.add(Row { file, line, call: replayer.replay(&call) }, args.json)
    };
    let mut unfinished = Unfinished::default();
    let mut visit = |Place { file, line }: Place<'_>, text: &[u8]| match PastCall::parse(text) {
        Ok(None) => {}
        Ok(Some(call)) => {
            unfinished.add(CallAtLine { file: file.into(), line, call }, text.len(), |call| judge(&mut report, call))
        }
        Err(problem) => {
            report.summary.unreadable += 1;
            report.summary.faulty += u64::from(!text.starts_with(br#"{"version":"#));
            report
                .problems
                .extend((report.problems.len() < MOST_PROBLEMS).then(|| format!("{file}:{line}: {problem}")));
        }
    };
    match piped {
        Some(lines) => lines.iter().for_each(|(file, line, text)| visit(Place { file, line: *line }, text)),
        None => args.files.read_by_time(visit)?,
    }
    unfinished.into_rest().for_each(|call| judge(&mut report, call));
    Ok(report)
}

impl Report {
    fn add(&mut self, row: Row, keeps_all: bool) {
        let (summary, Replayed { result, was, expect, approximate, .. }) = (&mut self.summary, &row.call);
        let differs = |other: &Option<Then>| other.is_some_and(|other| other != *result);
        summary.calls += 1;
        *summary.results.entry(result.as_str()).or_default() += 1;
        summary.changed += u64::from(differs(was));
        summary.expected += u64::from(expect.is_some());
        summary.mismatched += u64::from(differs(expect));
        summary.approximate += u64::from(*approximate);
        summary.never_ended += u64::from(row.call.never_ended);
        summary.without_upstream += u64::from(row.call.rule == NO_UPSTREAM);
        let is_notable = expect.or(*was).unwrap_or(Then::Allow) != *result;
        summary.notable += usize::from(is_notable);
        if keeps_all || is_notable && self.calls.len() < MOST_ROWS {
            self.calls.push(row);
        }
    }

    fn show(&self) {
        let Summary { calls, results, changed, expected, mismatched, approximate, unreadable, notable, .. } =
            &self.summary;
        if !self.calls.is_empty() {
            output::table(["LINE", "TOOL", "CHANGE", "RULE", "CALL"], self.calls.iter().map(cells));
            if *notable > self.calls.len() {
                say!("and {} more; see --json", notable - self.calls.len());
            }
            say!();
        }
        self.problems.iter().for_each(|problem| say!("{} {}", style("unreadable:").red(), escape(problem)));
        let results =
            Vec::from_iter(Then::ALL.iter().map(|then| format!("{} {then}", results.get(then.as_str()).unwrap_or(&0))));
        say!("{calls} call(s): {}. Budgets, holds and the freeze are left aside.", results.join(", "));
        if calls > expected {
            say!("{changed} would change.");
        }
        if *expected > 0 {
            say!("{mismatched} of {expected} differ from their `expect`.");
        }
        if *approximate > 0 {
            say!(
                "{approximate} are approximate: their arguments were masked, shortened or not kept (audit.arguments)."
            );
        }
        if self.summary.never_ended > 0 {
            say!(
                "{} were dispatched and never ended; `reeflex-mcp audit search` lists them.",
                self.summary.never_ended
            );
        }
        if self.summary.without_upstream > 0 {
            let count = self.summary.without_upstream;
            say!("{count} are denied only because the config has no such upstream. A `tool` is <upstream>__<tool>.");
        }
        if *unreadable > 0 {
            say!("{unreadable} line(s) could not be read.");
        }
        self.caveat.iter().for_each(|caveat| say!("{caveat}"));
    }
}

fn cells(Row { file, line, call }: &Row) -> [String; 5] {
    let change = match (call.expect, call.was) {
        (Some(expected), _) => style(format!("expected {expected}, got {}", call.result)).red().to_string(),
        (None, Some(was)) => format!("{was} -> {}", call.result),
        (None, None) => call.result.to_string(),
    };
    let name = std::path::Path::new(file).file_name().map_or(file.into(), |name| name.to_string_lossy());
    [
        format!("{}:{line}", escape(&name)),
        escape(&call.tool).into_owned(),
        if call.approximate { change + " (approximate)" } else { change },
        escape(&call.rule).into_owned(),
        console::truncate_str(&escape(&call.about), 80, "…").into_owned(),
    ]
}
