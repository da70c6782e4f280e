//! The severity of an upstream's log message.

use crate::wire::{Fields, JsonRef, Key};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LogLevel(usize);

impl LogLevel {
    const NAMES: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

    pub(crate) fn parse(name: JsonRef<'_>) -> Option<Self> {
        Self::NAMES.iter().position(|known| name.is_text(known)).map(Self)
    }

    pub(crate) fn as_str(self) -> &'static str {
        Self::NAMES[self.0]
    }

    /// Whether a listener at this level wants the log message with these params.
    pub(crate) fn admits(self, params: &Fields) -> bool {
        params.view(Key::Level).and_then(Self::parse).is_none_or(|level| level >= self)
    }
}
