//! What became of a call, in the words of its record's `outcome`.

use serde::Serialize;

/// What really happened to a call, whatever core's verdict was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Written before the tool runs, for a change and under `audit:full`. A final record with the same nonce follows.
    Dispatching,
    Completed,
    ToolError,
    InputRequired,
    /// The upstream has taken the call on as a task, and the client fetches its result later.
    TaskCreated,
    UpstreamError,
    TimedOut,
    /// The call was sent, and nobody can say whether it ran.
    Unknown,
    Cancelled,
    Denied,
    Held,
    GuardRefused,
    ObligationRefused,
    CoreUnavailable,
}

/// The outcome of a call that was refused before it had an envelope.
pub(crate) const UNROUTED: &str = "unrouted";

impl Outcome {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Dispatching => "dispatching",
            Self::Completed => "completed",
            Self::ToolError => "tool_error",
            Self::InputRequired => "input_required",
            Self::TaskCreated => "task_created",
            Self::UpstreamError => "upstream_error",
            Self::TimedOut => "timed_out",
            Self::Unknown => "unknown",
            Self::Cancelled => "cancelled",
            Self::Denied => "denied",
            Self::Held => "held",
            Self::GuardRefused => "guard_refused",
            Self::ObligationRefused => "obligation_refused",
            Self::CoreUnavailable => "core_unavailable",
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
