//! `audit report`: prints what would break under enforce, as tables with numbered next steps.

use std::process::ExitCode;

use console::style;
use indexmap::IndexSet;
use indicatif::HumanCount;

use crate::audit::{Report, Stop, Tally};
use crate::cli::shared::audit_files::{FileArgs, no_records};
use crate::cli::shared::output::{self, bar, say};
use crate::decision::Mode;
use crate::hook::Obligations;
use crate::rules::Proposal;
use crate::support::error::Result;
use crate::support::text::escape;

const BAR_WIDTH: usize = 12;
const MAX_CELL_WIDTH: usize = 48;

/// Show what would break if you enforced, and what to do about it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp audit report audit.jsonl")]
pub(super) struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Rows to show in each table
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// Print JSON, with every row
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let mut tally = Tally::new(args.files.limits().unwrap_or_default(), Obligations::default().names());
    args.files.read_by_time(|_, line| tally.add(line))?;
    let mut report = tally.finish();
    report.enforces_now |= args.files.is_set_to_enforce();
    if report.calls + report.readings == 0 && report.skipped_lines > 0 {
        return Err(no_records(report.skipped_lines));
    }
    if args.json {
        output::json(&report)?;
    } else {
        Page { report: &report, top: args.top, steps: IndexSet::new() }.print();
    }
    Ok(ExitCode::SUCCESS)
}

struct Page<'a> {
    report: &'a Report,
    top: usize,
    /// Rows point at these by number, since many share one.
    steps: IndexSet<&'a str>,
}

impl<'a> Page<'a> {
    fn print(mut self) {
        let Report { calls, first: Some(first), last: Some(last), .. } = self.report else {
            return say!("No calls are recorded yet. Use the agent through the gateway, then run this again.");
        };
        let [first, last] = [first, last].map(|time| time.strftime("%F %R"));
        say!("{} call(s) from {first} to {last} UTC", HumanCount(*calls));
        let outcomes =
            self.report.outcomes.iter().map(|(name, calls)| format!("{} {}", HumanCount(*calls), cell(name)));
        say!("Outcomes: {}", outcomes.collect::<Vec<_>>().join(", "));
        if self.report.never_ended > 0 {
            say!(
                "{} call(s) were dispatched and never ended: they are still running, or their gateway was killed. \
                 `reeflex-mcp audit search` lists them.",
                HumanCount(self.report.never_ended)
            );
        }
        self.stops(Mode::Observe, "Enforce would stop", self.report.would_stop, "observed");
        self.stops(Mode::Enforce, "Enforce stopped", self.report.stopped, "enforced");
        self.proposals();
        self.unmapped();
        self.budgets();
        if self.report.would_stop > 0 && !self.report.enforces_now {
            self.steps.insert("When all that enforce would stop ought to be stopped, run: reeflex-mcp enforce on");
        }
        if !self.steps.is_empty() {
            heading("Next steps");
        }
        for (number, step) in (1..).zip(&self.steps) {
            say!("[{number}] {step}");
        }
        if self.report.skipped_lines > 0 {
            let skipped = HumanCount(self.report.skipped_lines);
            say!("\n{skipped} unreadable line(s) were skipped; `reeflex-mcp audit verify` names them.");
        }
        if self.report.truncated {
            say!("\nThere were too many different tools and rules to list them all.");
        }
    }

    fn stops(&mut self, mode: Mode, title: &str, stopped: u64, adjective: &str) {
        let Some(&calls) = self.report.modes.get(mode.as_str()) else { return };
        let percent = 100.0 * stopped as f64 / calls as f64;
        heading(&format!(
            "{title} {} of {} {adjective} call(s) ({percent:.1}%)",
            HumanCount(stopped),
            HumanCount(calls)
        ));
        if stopped == 0 && mode == Mode::Observe && !self.report.enforces_now {
            self.steps.insert(
                "Nothing observed would break. When this covers the agent's usual work, run: reeflex-mcp enforce on",
            );
        }
        let rows: Vec<_> = self.report.stops.iter().filter(|row| row.cause.mode == mode).collect();
        let most = rows.first().map_or(1, |row| row.calls);
        self.table(["CALLS", "", "UPSTREAM", "TOOL", "RESULT", "RULE", "NEXT"], &rows, |page, row| {
            let result = match row.cause.stop {
                Stop::Deny => style("denied").red(),
                Stop::RequireApproval => style("held").yellow(),
                Stop::Guard => style("guard").red(),
                Stop::Obligation => style("obligation").red(),
                Stop::NoVerdict => style("no verdict").red(),
            };
            let [calls, bar] = share_of(row.calls, most);
            let (tool, rule) = (&row.cause.tool, cell(&row.cause.rule));
            [calls, bar, cell(&tool.upstream), cell(&tool.tool), result.to_string(), rule, page.step(&row.next_step)]
        });
    }

    fn proposals(&self) {
        let proposals = &self.report.proposals;
        if proposals.is_empty() {
            return;
        }
        heading("The narrowest rules that would let these calls run");
        say!(
            "Copy only those for calls that are routine, above any rule of yours that stops them. They need the bundled core."
        );
        say!("Then check the effect with `reeflex-mcp replay`, and apply it with `reeflex-mcp reload`.\nrules:");
        for Proposal { stopped_by, calls, yaml, exposes_a_secret, .. } in proposals.iter().take(self.top) {
            // Whoever pastes the whole list must not give a key away with it.
            let (warning, start) =
                if *exposes_a_secret { ("; this exposes a secret, so it is commented out", "# -") } else { ("", "-") };
            say!(
                "  # {} call(s), stopped by {}{warning}\n  {start} {}",
                HumanCount(*calls),
                cell(stopped_by),
                escape(yaml)
            );
        }
        if proposals.len() > self.top {
            say!("  # and {} more; see --top or --json", proposals.len() - self.top);
        }
    }

    fn unmapped(&mut self) {
        let rows: Vec<_> = self.report.unmapped.iter().collect();
        let Some(most) = rows.first().map(|row| row.calls) else { return };
        heading("Busiest unmapped tools");
        self.table(["CALLS", "", "UPSTREAM", "TOOL", "CLASSIFIED BY", "NEXT"], &rows, |page, row| {
            let [calls, bar] = share_of(row.calls, most);
            [calls, bar, cell(&row.tool.upstream), cell(&row.tool.tool), cell(&row.tier), page.step(&row.next_step)]
        });
    }

    fn budgets(&mut self) {
        let rows: Vec<_> = self.report.budgets.iter().collect();
        if !rows.is_empty() {
            heading("Budget pressure: each session's busiest hour");
        }
        self.table(["USED", "", "BUDGET", "PEAK", "SESSION", "NEXT"], &rows, |page, row| {
            [
                format!("{:>4.0}%", 100.0 * row.share()),
                bar(row.share(), BAR_WIDTH),
                row.budget.into(),
                format!("{} of {}", HumanCount(row.peak), HumanCount(row.limit)),
                cell(&row.session_id),
                row.next_step.as_deref().map(|step| page.step(step)).unwrap_or_default(),
            ]
        });
    }

    fn table<T, const N: usize>(
        &mut self,
        header: [&str; N],
        rows: &[&'a T],
        cells: impl Fn(&mut Self, &'a T) -> [String; N],
    ) {
        if !rows.is_empty() {
            output::table(header, rows.iter().take(self.top).map(|row| cells(self, row)));
        }
        if rows.len() > self.top {
            say!("and {} more; see --top or --json", rows.len() - self.top);
        }
    }

    fn step(&mut self, step: &'a str) -> String {
        format!("[{}]", self.steps.insert_full(step).0 + 1)
    }
}

fn heading(text: &str) {
    say!("\n{}", style(text).bold().underlined());
}

fn cell(text: &str) -> String {
    console::truncate_str(&escape(text), MAX_CELL_WIDTH, "…").into_owned()
}

/// A count, aligned to the right, and its bar.
fn share_of(calls: u64, most: u64) -> [String; 2] {
    let width = HumanCount(most).to_string().len().max("CALLS".len());
    [format!("{:>width$}", HumanCount(calls).to_string()), bar(calls as f64 / most as f64, BAR_WIDTH)]
}
