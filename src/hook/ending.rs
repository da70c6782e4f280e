//! How a governed call ended, and what that means for its record and for whether it ran.

use super::refusal::Refusal;
use super::reply::stamp::Ran;
use crate::audit::Outcome;
use crate::model::Failure;
use crate::wire::Fields;

pub(crate) enum Ending {
    /// The gateway did not send it.
    Refused(Refusal),
    /// It had its permit, and the upstream gave no result.
    Failed(Failure),
    Answered(Fields),
}

impl Ending {
    /// The pending hold that the call could wait for.
    pub(crate) fn hold_id(&self) -> Option<String> {
        if let Self::Refused(refusal) = self { refusal.hold_id.clone() } else { None }
    }

    /// The upstream turned the call away unread, and now lists the tool in another form.
    pub(crate) fn is_of_a_changed_tool(&self) -> bool {
        matches!(self, Self::Failed(Failure::ToolChanged))
    }

    /// With the detail for the record, which holds nothing that the upstream said.
    pub(super) fn outcome(&self) -> (Outcome, Option<String>) {
        let outcome = match self {
            Self::Refused(refusal) => {
                return (refusal.outcome, Some(refusal.detail.clone()).filter(|detail| !detail.is_empty()));
            }
            Self::Answered(result) if result.asks_for_input() => Outcome::InputRequired,
            Self::Answered(result) if result.created_task().is_some() => Outcome::TaskCreated,
            Self::Answered(result) if result.is_tool_error() => Outcome::ToolError,
            Self::Answered(_) => Outcome::Completed,
            Self::Failed(
                Failure::Answered(_) | Failure::Unavailable(_) | Failure::SessionExpired | Failure::ToolChanged,
            ) => Outcome::UpstreamError,
            Self::Failed(Failure::OutcomeUnknown(_)) => Outcome::Unknown,
            Self::Failed(Failure::TimedOut(_)) => Outcome::TimedOut,
            Self::Failed(Failure::Cancelled) => Outcome::Cancelled,
        };
        (outcome, None)
    }

    pub(super) fn ran(&self) -> Ran {
        match self {
            Self::Refused(refusal) => refusal.ran,
            // It may have done a part of its work before it asked.
            Self::Answered(result) if result.asks_for_input() => Ran::Unknown,
            Self::Answered(_) => Ran::Yes,
            Self::Failed(failure) if failure.is_before_any_work() => Ran::No,
            // Even a server's own error does not say how far it had come.
            Self::Failed(_) => Ran::Unknown,
        }
    }
}
