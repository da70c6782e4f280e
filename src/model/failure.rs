//! The ways in which a request to an upstream gives no result.

use std::time::Duration;

use crate::wire::RpcError;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Failure {
    /// Its own JSON-RPC error, which is relayed as it is.
    #[error("{0}")]
    Answered(RpcError),
    /// The request certainly did not run.
    #[error("upstream unavailable: {0}")]
    Unavailable(String),
    /// It turned the request away because it has forgotten our session.
    #[error("upstream unavailable: it has ended the session")]
    SessionExpired,
    /// It turned the call away for its headers, and now lists the tool with other ones.
    #[error("upstream unavailable: the tool has just changed")]
    ToolChanged,
    /// The request was sent, and no usable answer came.
    #[error("upstream call failed: {0} -- outcome unknown: it may have run, and was not retried")]
    OutcomeUnknown(String),
    #[error(
        "upstream call timed out after {}s (call_timeout, or REEFLEX_MCP_CALL_TIMEOUT) -- outcome unknown: it may have run",
        .0.as_secs_f64()
    )]
    TimedOut(Duration),
    #[error("the call was cancelled")]
    Cancelled,
}

impl Failure {
    pub(crate) fn overtaken() -> Self {
        Self::Unavailable("a stop came after this call".into())
    }

    /// Whether the request certainly did not run.
    pub(crate) fn is_before_any_work(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::SessionExpired | Self::ToolChanged)
    }

    /// For an agent, who must know whether it is safe to try again.
    pub(crate) fn for_a_call(&self) -> String {
        if self.is_before_any_work() { format!("{self} -- this call did not run") } else { self.to_string() }
    }
}

impl From<Failure> for RpcError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Answered(error) => error,
            other => Self::internal(other),
        }
    }
}
