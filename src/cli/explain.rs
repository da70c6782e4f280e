//! `reeflex-mcp explain`: shows the class, the verdict and the envelope of one call, without making it.

use std::process::ExitCode;

use serde::Serialize;

use super::shared::class_text::ClassReport;
use super::shared::config_flag::ConfigFlag;
use super::shared::output::{self, say};
use super::shared::upstream_choice::unreachable;
use crate::back::CatalogEntry;
use crate::classify::{Classifier, Shown};
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::config::{Config, UpstreamConfig};
use crate::decision::{Envelope, Mode};
use crate::hook::fresh_meta;
use crate::model::ToolCall;
use crate::runtime::Survey;
use crate::runtime::preview::Preview;
use crate::support::error::{Context, Error, Result};
use crate::support::text::{escape, shell_word};
use crate::wire::{Json, Kind};

/// Show the envelope that one call would send to core, its class, and the rule that decides it
#[derive(Debug, clap::Args)]
#[command(after_help = "It starts the upstream, but calls no tool and asks no core.\n\n\
    Example:\n  reeflex-mcp explain fs__write_file --args '{\"path\": \"/data/a.txt\", \"content\": \"\"}'")]
pub(super) struct Args {
    /// The tool, as `reeflex-mcp tools` lists it
    tool: String,
    /// The call's arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    /// Judge it for a caller in this group; repeat it for several
    #[arg(long, value_name = "NAME")]
    group: Vec<String>,
    #[command(flatten)]
    pub config: ConfigFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Explanation<'a> {
    version: u32,
    #[serde(flatten)]
    class: ClassReport<'a>,
    #[serde(flatten)]
    touched: Shown,
    workspace: Option<&'a Vec<String>>,
    caveat: Option<&'a str>,
    envelope: &'a Envelope,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let arguments = arguments(&args.args)?;
    let config = args.config.load()?;
    let mut preview = Preview::new(&config)?;
    preview.scene.around.groups = args.group.as_slice().into();
    let config = with_likely_owners(config, &args.tool);
    let (mappings, pins) = (Mappings::load(&config)?, Pins::load(&config)?);
    let survey = Survey::take(config, &mappings, pins).await?;
    let entry = find(&survey, &args.tool)?;
    let call = entry.routed(ToolCall { arguments: Some(arguments), ..ToolCall::default() });
    let mut case = preview.assess(call, Classifier::classify);
    case.envelope.meta = fresh_meta();
    if case.envelope.context.mode == Mode::Enforce {
        entry.member.destination().await.bind(&mut case.envelope);
    }
    let explanation = Explanation {
        version: 1,
        class: ClassReport::new(entry, &case.class, preview.foresee(&case)),
        touched: Shown { facts: case.facts, ..case.class.shown() },
        workspace: (!preview.scene.rulebook.is_empty()).then_some(&preview.scene.around.workspace.roots),
        caveat: preview.caveat.as_deref(),
        envelope: &case.envelope,
    };
    if args.json {
        output::json(&explanation)?;
    } else {
        explanation.show()?;
        if case.class.source.is_unmapped_floor() {
            let upstream = shell_word(explanation.class.upstream);
            say!("\nThis tool is unmapped. To map it: reeflex-mcp mappings init {upstream}{}", args.config.as_typed());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The error never quotes the text, which may hold a secret.
fn arguments(text: &str) -> Result<Json> {
    let problem = match Json::parse(text) {
        Ok(arguments) if arguments.view().is(Kind::Object) => return Ok(arguments),
        Ok(arguments) if arguments.view().is(Kind::Null) => return Ok(Json::EMPTY_OBJECT),
        Ok(_) => "must be a JSON object".to_owned(),
        // serde_json can say where the mistake is.
        Err(problem) => match serde_json::from_str::<serde::de::IgnoredAny>(text) {
            Err(cause) => format!("is not valid JSON: {cause}"),
            Ok(_) => format!("cannot be used: {problem}"),
        },
    };
    Err(Error::usage(format!("--args {problem}")).with_hint(r#"quote it for the shell: --args '{"path": "a.txt"}'"#))
}

/// Spares the start of upstreams whose prefix rules them out.
fn with_likely_owners(mut config: Config, tool: &str) -> Config {
    let names_it = |upstream: &UpstreamConfig| upstream.prefix && tool.starts_with(&upstream.tool_prefix());
    if config.upstreams.iter().any(|upstream| names_it(upstream)) {
        config.upstreams.retain(|upstream| !upstream.prefix || names_it(upstream));
    }
    config
}

/// By the name that clients see, or else by the upstream's own.
fn find<'a>(survey: &'a Survey, name: &str) -> Result<&'a CatalogEntry> {
    let entries = || survey.catalog.entries();
    let withheld = || entries().find(|entry| *entry.name == *name || *entry.full_name == *name);
    if let Some(entry) = survey.catalog.find(name).map(|entry| &**entry).or_else(withheld) {
        return Ok(entry);
    }
    let down = survey.upstreams.iter().find_map(|(member, state)| Some((member, state.as_ref().err()?)));
    match (entries().filter(|entry| entry.tool.name == name).collect::<Vec<_>>().as_slice(), down) {
        ([only], _) => Ok(only),
        ([], Some((member, reason))) => Err(unreachable(&member.config.name, reason)),
        ([], None) => {
            let nearest = entries().min_by_key(|entry| strsim::damerau_levenshtein(name, &entry.name));
            let guess = nearest.map(|entry| format!("did you mean `{}`? ", entry.name)).unwrap_or_default();
            Err(Error::new(format!("unknown tool '{name}'")).with_hint(guess + "`reeflex-mcp tools` lists them all"))
        }
        (several, _) => {
            let names: Vec<_> = several.iter().map(|entry| &*entry.name).collect();
            Err(Error::new(format!("several upstreams have a tool '{name}'"))
                .with_hint(format!("choose one of: {}", names.join(", "))))
        }
    }
}

impl Explanation<'_> {
    fn show(&self) -> Result<()> {
        let Self { class, touched, envelope, .. } = self;
        let field = |label: &str, text: &str| say!("  {label:<8} {}", escape(text));
        say!("{}", console::style(escape(class.name)).bold());
        field("class", &format!("{}, {}", class.verb, class.axes_text()));
        field("source", class.source);
        field("why", &class.why);
        touched.facts.iter().for_each(|fact| field("fact", &format!("{fact}: it {}", fact.clause())));
        touched.commands.iter().for_each(|command| field("command", command));
        touched.paths.iter().for_each(|path| field("path", &path.to_string()));
        touched.hosts.iter().for_each(|host| field("host", host));
        let money = envelope.params.amount.as_ref().zip(envelope.params.currency.as_ref());
        let money = money.map(|(amount, currency)| format!(" and {amount} {currency}")).unwrap_or_default();
        field(
            "spends",
            &format!("{} object(s){money}; a call that goes over a budget is held", envelope.magnitude.count),
        );
        say!(
            "  verdict  {} (in {}, for a session that has spent nothing)",
            class.verdict_text(),
            envelope.standing().1
        );
        field("rule", &format!("{}: {}", class.foreseen.rule, class.foreseen.reason));
        if let Some(roots) = self.workspace {
            field("note", &format!("the workspace is taken to be [{}]", roots.join(", ")));
        }
        self.caveat.into_iter().for_each(|caveat| field("note", caveat));
        class.notes().iter().for_each(|note| field("note", note));
        say!("\nThe envelope, before it is signed:");
        let text = serde_json::to_string_pretty(envelope).context("cannot write JSON")?;
        text.lines().for_each(|line| say!("{}", escape(line)));
        Ok(())
    }
}
