//! Words an event as one line of text or JSON.

use std::borrow::Cow;
use std::fmt::{self, Write as _};

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::FmtContext;
use tracing_subscriber::fmt::format::{FormatEvent, FormatFields, Writer};
use tracing_subscriber::registry::LookupSpan;

use crate::support::masking::masked;
use crate::support::text::escape;

const USUAL_LINE_BYTES: usize = 256;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut line: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        match self {
            Self::Text => {
                line.write_str("[reeflex-mcp] ")?;
                line.write_str(text_label(event))?;
                event.record(&mut TextFields(line.by_ref()));
                line.write_str("\n")
            }
            Self::Json => {
                write!(line, r#"{{"timestamp":"{}","level":"{}""#, jiff::Timestamp::now(), json_level(event))?;
                event.record(&mut JsonFields(line.by_ref()));
                line.write_str("}\n")
            }
        }
    }
}

fn text_label(event: &Event<'_>) -> &'static str {
    match *event.metadata().level() {
        Level::ERROR => {
            let mut is_fatal = false;
            event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
                is_fatal |= field.name() == "fatal" && format!("{value:?}") == "true";
            });
            if is_fatal { "FATAL: " } else { "ERROR: " }
        }
        Level::WARN => "WARN: ",
        _ => "",
    }
}

fn json_level(event: &Event<'_>) -> &'static str {
    match *event.metadata().level() {
        Level::ERROR => "error",
        Level::WARN => "warn",
        Level::INFO => "info",
        Level::DEBUG => "debug",
        Level::TRACE => "trace",
    }
}

/// A text line is the message, which comes first, and any hint. Other fields repeat its facts for JSON readers.
struct TextFields<'a>(Writer<'a>);

impl Visit for TextFields<'_> {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if field.name() == "message" {
            let _ = self.0.write_str(&escape(&masked(&spelt_out(value))));
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        if field.name() == "hint" {
            let _ = write!(self.0, "\nhint: {}", escape(&masked(value)));
        }
    }
}

struct JsonFields<'a>(Writer<'a>);

impl Visit for JsonFields<'_> {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &spelt_out(value));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        let _ = write!(self.0, r#","{}":"{}""#, field.name(), escape_json(&masked(value)));
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        let _ = write!(self.0, r#","{}":{value}"#, field.name());
    }
}

fn spelt_out(value: &dyn fmt::Debug) -> String {
    let mut text = String::with_capacity(USUAL_LINE_BYTES);
    let _ = write!(text, "{value:?}");
    text
}

/// Text as it stands between the quotes of a JSON string.
fn escape_json(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        return Cow::Borrowed(text);
    }
    let quoted = serde_json::Value::from(text).to_string();
    Cow::Owned(quoted[1..quoted.len() - 1].to_owned())
}
