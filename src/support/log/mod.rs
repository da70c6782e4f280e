//! The log on stderr: one event a line, as text or JSON.

mod format;
mod stderr;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub(crate) use self::format::LogFormat;
pub(crate) use self::stderr::NeverBlock;

/// Logs our own events at `level` and above. Libraries stay silent, because theirs quote payloads.
pub(crate) fn init(format: LogFormat, level: Level) {
    let lines =
        tracing_subscriber::fmt::layer().log_internal_errors(false).event_format(format).with_writer(|| stderr::Stderr);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    // Fails only when a program that embeds us has its own subscriber, which then gets the events.
    let _ = tracing_subscriber::registry().with(ours).with(lines).try_init();
}
