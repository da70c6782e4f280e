//! `reeflex-mcp tools`: lists each tool's class and verdict, and warns of mappings that look wrong.

use std::process::ExitCode;

use serde::Serialize;
use serde_json::{Map, Value};

use super::shared::class_text::ClassReport;
use super::shared::config_flag::ConfigFlag;
use super::shared::name_warnings;
use super::shared::output::{self, say};
use super::shared::strict::StrictFlag;
use super::shared::tool_warnings::{self, Warning};
use super::shared::upstream_choice::narrowed;
use crate::back::Member;
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::decision::{Environment, Mode};
use crate::model::ToolCall;
use crate::runtime::Survey;
use crate::runtime::preview::Preview;
use crate::support::error::Result;
use crate::support::text::{escape, shell_word};

/// List every tool with its class, and the verdict that your rules and policy would give
#[derive(Debug, clap::Args)]
#[command(after_help = "It starts the upstreams, but calls no tool and asks no core.\n\n\
    Examples:\n  reeflex-mcp tools --config reeflex-mcp.yaml\n  reeflex-mcp tools github")]
pub(super) struct Args {
    /// Only these upstreams [default: all]
    #[arg(value_name = "UPSTREAM")]
    upstreams: Vec<String>,
    #[command(flatten)]
    pub config: ConfigFlag,
    #[command(flatten)]
    strict: StrictFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report<'a> {
    version: u32,
    mode: Option<Mode>,
    upstreams: Vec<UpstreamReport<'a>>,
    tools: Vec<ToolReport<'a>>,
    coverage: Coverage,
    warnings: Vec<Warning>,
    caveat: Option<String>,
}

#[derive(Serialize)]
struct ToolReport<'a> {
    #[serde(flatten)]
    class: ClassReport<'a>,
    /// The operator's own entry as it is written, so that a diff shows a change that spares the usual class.
    entry: Option<Value>,
}

#[derive(Serialize)]
struct UpstreamReport<'a> {
    name: &'a str,
    system: &'a str,
    environment: Environment,
    /// Why it could not be listed.
    error: Option<&'a str>,
    /// The command that would mend that, if it only lacks a sign-in.
    login: Option<String>,
    /// How many of its callable tools are unmapped, and so at the floor.
    unclassified: usize,
}

/// Of the tools that can be called.
#[derive(Default, Serialize)]
struct Coverage {
    total: usize,
    classified: usize,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let config = args.config.load()?;
    let (mappings, pins) = (Mappings::load(&config)?, Pins::load(&config)?);
    let preview = Preview::new(&config)?;
    let of_lock = name_warnings::of_lock(&config, &pins);
    // Warnings come from the whole config, or all that belongs to the other upstreams would seem unused.
    let survey = Survey::take(narrowed(config.clone(), &args.upstreams)?, &mappings, pins).await?;
    let mut report =
        Report { version: 1, mode: Some(survey.config.mode), caveat: preview.caveat.clone(), ..Report::default() };
    report.warnings.extend(tool_warnings::unused_files(&config, &mappings));
    for (member, state) in &survey.upstreams {
        let written = mappings.written_entries(&member.config.target.system)?;
        report.add(&survey, &preview, member, &written, state.as_ref().err().map(String::as_str));
        report.warnings.extend(member.lost_stops(&survey.catalog, &survey.config.clients).iter().map(|fault| {
            Warning {
                kind: "lost_stop",
                message: format!("{fault}; {}", fault.hint().unwrap_or_default()),
                names: vec![member.config.name.clone()],
            }
        }));
    }
    let reached = survey.upstreams.iter().filter(|(_, state)| state.is_ok()).map(|(member, _)| member);
    let names = |member: &Member| survey.tools_of(member).map(|entry| entry.tool.name.to_string()).collect();
    let tools = reached.map(|member| (member.config.name.clone(), names(member))).collect();
    let short_names = Vec::from_iter(survey.catalog.entries().map(|entry| entry.name.to_string()));
    report.warnings.extend(name_warnings::all(&config, &mappings, &tools, &short_names));
    report.warnings.extend(of_lock);
    if args.json {
        output::json(&report)?;
    } else {
        report.show(&args.config);
    }
    let would_boot = survey
        .upstreams
        .iter()
        .all(|(member, state)| state.is_ok() || !member.config.required || survey.awaits_sign_in(member));
    let is_partial = survey.upstreams.iter().any(|(_, state)| state.is_err());
    Ok(if would_boot && !args.strict.fails(is_partial || !report.warnings.is_empty()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl<'a> Report<'a> {
    fn add(
        &mut self,
        survey: &'a Survey,
        preview: &Preview,
        member: &'a Member,
        written: &Map<String, Value>,
        error: Option<&'a str>,
    ) {
        let classed: Vec<_> =
            survey.tools_of(member).map(|entry| (entry, entry.classifier.usual_class(&entry.tool.name))).collect();
        let callable = || classed.iter().filter(|(entry, _)| entry.withheld.is_none());
        let unclassified = callable().filter(|(_, class)| class.source.is_unmapped_floor()).count();
        self.coverage.total += callable().count();
        let unreviewed: Vec<_> = survey.unreviewed(member).map(|entry| entry.tool.name.to_string()).collect();
        self.coverage.classified += callable().count() - unclassified - unreviewed.len();
        self.warnings.extend(tool_warnings::floor_entries(member, unreviewed));
        for (entry, class) in &classed {
            let usual = preview.assess(entry.routed(ToolCall::default()), |_, _, _| class.clone());
            let class = ClassReport::new(entry, class, preview.foresee(&usual));
            self.tools.push(ToolReport { entry: written.get(class.tool).cloned(), class });
        }
        if error.is_none() {
            self.warnings.extend(tool_warnings::of_upstream(member, &classed));
        }
        let (name, target) = (&member.config.name, &member.config.target);
        let (system, environment) = (&target.system, target.environment);
        let login = member.config.login().filter(|_| survey.awaits_sign_in(member)).map(|(_, login)| login.command());
        self.upstreams.push(UpstreamReport { name, system, environment, error, login, unclassified });
    }

    fn show(&self, config: &ConfigFlag) {
        for upstream in &self.upstreams {
            let title = format!("{} ({}, {})", upstream.name, upstream.system, upstream.environment);
            say!("{}", console::style(escape(&title)).bold());
            match upstream.error {
                Some(reason) if upstream.login.is_some() => say!("not connected: {}", escape(reason)),
                Some(reason) => say!("unreachable: {}", escape(reason)),
                None => output::table(
                    ["TOOL", "SOURCE", "VERB", "AXES", "VERDICT", "RULE", "NOTES"],
                    self.tools.iter().map(|tool| &tool.class).filter(|tool| tool.upstream == upstream.name).map(row),
                ),
            }
            say!();
        }
        self.warnings.iter().for_each(Warning::show);
        self.caveat.iter().for_each(|caveat| say!("{caveat}"));
        let Coverage { total, classified } = self.coverage;
        let Some(share) = (classified * 100).checked_div(total) else { return say!("No tool can be called.") };
        say!("Coverage: {classified} of {total} tools classified ({share}%), {} at the floor.", total - classified);
        for upstream in self.upstreams.iter().filter(|upstream| upstream.unclassified > 0) {
            let (count, name) = (upstream.unclassified, shell_word(upstream.name));
            say!("To map {count} of them: reeflex-mcp mappings init {name}{}", config.as_typed());
        }
    }
}

fn row(tool: &ClassReport<'_>) -> [String; 7] {
    let mut notes = tool.notes();
    if !tool.depends_on.is_empty() {
        notes.push(format!("depends on {}", tool.depends_on.join(", ")));
    }
    [
        escape(tool.name).into_owned(),
        tool.source.to_owned(),
        tool.verb.to_string(),
        tool.axes_text(),
        tool.verdict_text().to_string(),
        escape(tool.foreseen.rule.trim_start_matches("reeflex.policy/")).into_owned(),
        escape(&notes.join("; ")).into_owned(),
    ]
}
