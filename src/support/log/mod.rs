//! The log on stderr: one event a line, as text or JSON.

mod stderr;

use std::fmt::{self, Write as _};

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FmtContext;
use tracing_subscriber::fmt::format::{FormatEvent, FormatFields, Writer};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

pub(crate) use self::stderr::NeverBlock;
use crate::support::text::escape;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Logs our own events at `level` and above. Libraries stay silent, because theirs quote payloads.
pub(crate) fn init(format: LogFormat, level: Level) {
    let lines =
        tracing_subscriber::fmt::layer().log_internal_errors(false).event_format(format).with_writer(|| stderr::Stderr);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    // Fails only when a program that embeds us has its own subscriber, which then gets the events.
    let _ = tracing_subscriber::registry().with(ours).with(lines).try_init();
}

impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let level = *event.metadata().level();
        match self {
            Self::Text => {
                let mut line = TextLine { message: String::with_capacity(256), hint: None, fatal: false };
                event.record(&mut line);
                let label = match level {
                    Level::ERROR if line.fatal => "FATAL: ",
                    Level::ERROR => "ERROR: ",
                    Level::WARN => "WARN: ",
                    _ => "",
                };
                writeln!(writer, "[reeflex-mcp] {label}{}", escape(&line.message))?;
                line.hint.map_or(Ok(()), |hint| writeln!(writer, "hint: {}", escape(&hint)))
            }
            Self::Json => {
                let mut line = JsonLine(Map::new());
                line.0.insert("timestamp".into(), jiff::Timestamp::now().to_string().into());
                line.0.insert("level".into(), level.as_str().to_lowercase().into());
                event.record(&mut line);
                writeln!(writer, "{}", Value::Object(line.0))
            }
        }
    }
}

/// A text line is the message alone: other fields repeat its facts for JSON readers.
struct TextLine {
    message: String,
    hint: Option<String>,
    fatal: bool,
}

impl Visit for TextLine {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if field.name() == "message" {
            let _ = write!(self.message, "{value:?}");
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        if field.name() == "hint" {
            self.hint = Some(value.to_owned());
        }
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.fatal |= field.name() == "fatal" && value;
    }
}

struct JsonLine(Map<String, Value>);

impl Visit for JsonLine {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.0.insert(field.name().into(), value.into());
    }
}
