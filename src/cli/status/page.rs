//! Prints `status` for a person: a block of labelled lines for each gateway.

use console::style;
use indexmap::IndexMap;

use super::report::{GatewayStatus, StatusReport};
use crate::cli::shared::core_warnings::ONLY_DENY_AND_HOLD;
use crate::cli::shared::cores::{BudgetReport, CoreReport, FreezeReport};
use crate::cli::shared::notices::complain;
use crate::cli::shared::output::say;
use crate::decision::Profile;
use crate::local_core::Gauge;
use crate::registry::{Problem, Role, RulesRecord};
use crate::support::text::escape;

const TIME: &str = "%F %R UTC";

/// A label and its text, which is escaped when it is printed.
type Row = (&'static str, String);

pub(super) fn print(report: &StatusReport) {
    if report.gateways.is_empty() {
        say!("No gateway is running, and no client is set up to start one. `reeflex-mcp setup` does that.");
    }
    // Several windows of one client each run a gateway. Those that are alike share a block.
    let mut blocks = IndexMap::<_, Vec<_>>::new();
    for gateway in &report.gateways {
        blocks.entry((gateway.config.as_deref(), settings_rows(gateway))).or_default().extend(process_rows(gateway));
    }
    for (index, ((config, settings), processes)) in blocks.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        say!("{gap}{}", style(escape(config.unwrap_or("reeflex-mcp wrap, with no config file"))).bold());
        settings.iter().chain(processes).for_each(|(label, text)| say!("  {label:<10} {}", escape(text)));
    }
    for (index, service) in report.services.iter().enumerate() {
        let (gap, port) = (if index == 0 { "\n" } else { "" }, service.port.unwrap_or_default());
        let name = if service.role == Role::Console { "A console" } else { "The bundled core" };
        say!("{gap}{name} is listening on port {port}, as pid {}.", service.pid);
    }
    report.errors.iter().for_each(|problem| complain("WARNING", &problem.clone().into()));
}

/// One line for each setting or state, in the order in which they are shown.
fn settings_rows(gateway: &GatewayStatus) -> Vec<Row> {
    let list = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
    let (core, rules) = (gateway.core.as_ref(), gateway.rules.as_ref());
    let rows = [
        ("Clients", list(&gateway.clients)),
        ("Mode", mode(gateway)),
        ("Profile", rules.map(|rules| format!("{}, and {} rule(s) of your own", rules.profile, rules.own_rules))),
        ("Core", core.map(core_state)),
        ("Note", rules.zip(core).filter(|(rules, core)| is_unhonoured(rules, core)).map(|_| ONLY_DENY_AND_HOLD.into())),
        ("Freeze", core.and_then(|core| core.freeze.as_ref()).map(freeze)),
        ("Holds", core.and_then(|core| core.waiting_holds).map(holds)),
        (
            "Grants",
            core.and_then(|core| core.grants)
                .filter(|count| *count > 0)
                .map(|count| format!("{count}: reeflex-mcp grants list")),
        ),
        ("Upstreams", list(&gateway.upstreams)),
    ];
    let problems = gateway.errors.iter().chain(core.and_then(|core| core.error.as_ref()));
    let sign_ins = gateway.sign_ins.iter().map(|report| ("Sign-in", report.sentence()));
    rows.into_iter()
        .filter_map(|(label, text)| Some((label, text?)))
        .chain(sign_ins)
        .chain(problems.flat_map(problem_rows))
        .collect()
}

fn process_rows(gateway: &GatewayStatus) -> Vec<Row> {
    let process = match (gateway.pid, &gateway.transport, gateway.started) {
        (Some(pid), Some(transport), Some(started)) => {
            let port = gateway.port.map(|port| format!(" on port {port}")).unwrap_or_default();
            format!("pid {pid}, {transport}{port}, since {}", started.strftime(TIME))
        }
        _ => "no".to_owned(),
    };
    let budgets = gateway.core.as_ref().and_then(|core| core.budgets.as_deref()).map(budget_lines);
    let budgets = budgets.into_iter().flatten().map(|line| ("Budgets", line));
    let gauges = gateway.core.iter().flat_map(|core| &core.gauges);
    let budgets =
        budgets.chain(gauges.flat_map(|(session, all)| all.iter().flat_map(|gauge| gauge_rows(session, gauge))));
    let workspace = gateway.rules.as_ref().and_then(|rules| match &rules.workspace {
        Some(folders) if folders.is_empty() => Some("none".into()),
        Some(folders) => Some(folders.join(", ")),
        None if rules.profile == Profile::Strict => None,
        None if gateway.transport.as_ref().is_some_and(|transport| transport != "stdio") => Some("none".into()),
        None => Some("found at the first call".into()),
    });
    std::iter::once(("Running", process)).chain(workspace.map(|text| ("Workspace", text))).chain(budgets).collect()
}

fn is_unhonoured(rules: &RulesRecord, core: &CoreReport) -> bool {
    let honours = core.capabilities.as_ref().is_some_and(|capabilities| capabilities.honours(rules.profile));
    rules.needs_bundled_core && core.location != "local" && !honours
}

fn mode(gateway: &GatewayStatus) -> Option<String> {
    let (mode, source) = (gateway.mode?, gateway.mode_source.as_deref()?);
    let difference = match gateway.file_mode.filter(|written| *written != mode) {
        Some(written) if source == "REEFLEX_MODE" => format!(", which overrides the file's {written}"),
        Some(written) => format!("; the file now says {written}, which `reeflex-mcp reload` applies"),
        None => String::new(),
    };
    Some(format!("{mode}, set by {source}{difference}"))
}

fn core_state(core: &CoreReport) -> String {
    let place = core.database.as_ref().map(|place| format!("PostgreSQL at {place}")).or_else(|| core.file.clone());
    let bundled = place.map(|place| format!("the bundled core ({place})"));
    let name = if core.location == "local" { bundled.as_deref().unwrap_or("the bundled core") } else { &core.location };
    match core.answers {
        Some(true) => format!("{name}, which answers"),
        Some(false) => format!("{name}, which does not answer"),
        None => name.to_owned(),
    }
}

fn freeze(freeze: &FreezeReport) -> String {
    if !freeze.frozen {
        return "off".to_owned();
    }
    let since = freeze.since.map(|since| format!(" at {}", since.strftime(TIME))).unwrap_or_default();
    format!("on, set by {}{since}", freeze.by.as_deref().unwrap_or_default())
}

fn holds(waiting: usize) -> String {
    match waiting {
        0 => "none waiting".to_owned(),
        _ => format!("{waiting} waiting on this core; see `reeflex-mcp holds list`"),
    }
}

/// One for each session.
fn budget_lines(budgets: &[BudgetReport]) -> Vec<String> {
    if budgets.is_empty() {
        return vec!["nothing used".to_owned()];
    }
    let line = |session: &[BudgetReport]| {
        let uses: Vec<_> =
            session.iter().map(|each| format!("{} {} of {}", each.name, each.used, each.limit)).collect();
        Some(format!("{} ({})", uses.join(", "), session.first()?.session))
    };
    budgets.chunk_by(|one, next| one.session == next.session).filter_map(line).collect()
}

/// What the figures alone do not tell.
fn gauge_rows(session: &str, Gauge { name, share, holds, frees_at, .. }: &Gauge) -> Vec<Row> {
    let mut rows = Vec::new();
    if name == "money" {
        rows.push(("Money", format!("{:.0}% of one budget that all currencies share ({session})", share * 100.0)));
    }
    if let Some(calls) = holds {
        let until = frees_at.map(|time| format!(", until about {}", time.strftime(TIME))).unwrap_or_default();
        rows.push(("Spent", format!("{name} holds {calls}{until} ({session})")));
        rows.push(("", format!("hint: extend it in `reeflex-mcp console`, or raise local_core.budgets.{name}")));
    }
    rows
}

fn problem_rows(problem: &Problem) -> impl Iterator<Item = Row> {
    std::iter::once(("Problem", problem.message.clone()))
        .chain(problem.hint.iter().map(|hint| ("", format!("hint: {hint}"))))
}
