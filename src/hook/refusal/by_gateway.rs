//! The refusals that the gateway makes by itself: its limits, rules, guards and obligations.

use std::num::NonZeroU32;
use std::time::Duration;

use super::Refusal;
use crate::audit::Outcome;
use crate::support::limits;
use crate::support::masking::excerpt;
use crate::support::text::clip;
use crate::wire::Key;

impl Refusal {
    pub(crate) fn unroutable(tool: &str, reason: Option<String>) -> Self {
        let reason = reason.map(|reason| format!(" -- {reason}")).unwrap_or_default();
        let detail = if reason.is_empty() { "unknown tool" } else { "upstream unavailable" };
        Self::new(
            Outcome::GuardRefused,
            detail,
            format!("unknown tool or upstream unavailable: {}{reason}", excerpt(tool, 256)),
        )
    }

    pub(crate) fn overloaded() -> Self {
        let text = format!(
            "overloaded -- the limit of {} calls in flight is reached; this call did not run, so try again shortly",
            limits::CALLS_IN_FLIGHT
        );
        Self::new(Outcome::GuardRefused, "overloaded", text)
    }

    pub(crate) fn over_its_share() -> Self {
        let text = format!(
            "overloaded -- this caller has its share of the {} calls in flight; this call did not run, so try again when \
             others of yours have ended",
            limits::CALLS_IN_FLIGHT
        );
        Self::new(Outcome::GuardRefused, "overloaded", text)
    }

    pub(crate) fn draining() -> Self {
        Self::new(Outcome::GuardRefused, "shutting down", "the gateway is shutting down; this call did not run".into())
    }

    pub(crate) fn unidentified() -> Self {
        let text = "denied -- the caller's token was revoked or expired while this call waited, so it did not run";
        Self::new(Outcome::GuardRefused, "token no longer valid", text.into())
    }

    pub(crate) fn rejected_off_the_record(why: &str) -> Self {
        let text = format!(
            "denied -- this call was rejected in the chat, and did not run; do not retry it. Core has no record of that: {why}"
        );
        Self::new(Outcome::Denied, "rejected in the chat", text)
    }

    pub(in crate::hook) fn cancelled() -> Self {
        Self::new(Outcome::Cancelled, "cancelled before it ran", "the call was cancelled before it ran".into())
    }

    pub(crate) fn overtaken() -> Self {
        let text = "cancelled -- a stop came after this call, so it did not run; do not repeat it unless that is safe";
        Self::new(Outcome::Cancelled, "cancelled by a stop", text.into())
    }

    pub(in crate::hook) fn denied_by_rule(rule: &str, reason: &str) -> Self {
        Self::new(Outcome::Denied, format!("rule {rule}"), format!("denied -- {reason} [rule={rule}]"))
    }

    pub(in crate::hook) fn unconfirmed(tool: &str, argument: &str) -> Self {
        let text =
            format!("ConfirmationRequired -- '{tool}' runs only if its argument '{argument}' is the JSON value true");
        Self::new(Outcome::GuardRefused, "ConfirmationRequired", text)
    }

    pub(in crate::hook) fn cooling_down(tool: &str, wait: Duration) -> Self {
        Self::new(
            Outcome::GuardRefused,
            "RateLimited",
            format!("RateLimited -- '{tool}' is cooling down; wait {}s", seconds(wait)),
        )
        .with_wait(wait)
    }

    pub(in crate::hook) fn over_rate(per_minute: NonZeroU32, wait: Duration) -> Self {
        let text = format!(
            "RateLimited -- the obligation 'rate_limit' allows this session {per_minute} calls a minute; wait {}s",
            seconds(wait)
        );
        Self::new(Outcome::ObligationRefused, "rate_limit", text).with_wait(wait)
    }

    pub(in crate::hook) fn unsupported_obligation(name: &str) -> Self {
        let name = clip(name, 256);
        Self::new(
            Outcome::ObligationRefused,
            name,
            format!("unsupported obligation '{name}' -- cannot honor, failing closed"),
        )
    }

    pub(in crate::hook) fn failed_obligation(name: &str, reason: &str) -> Self {
        Self::new(
            Outcome::ObligationRefused,
            name,
            format!("obligation '{name}' failed -- cannot honor, failing closed: {reason}"),
        )
    }

    fn with_wait(self, wait: Duration) -> Self {
        self.with(Key::RetryAfterMs, u64::try_from(wait.as_millis() + 1).ok())
    }
}

/// Rounded up, so that waiting this long is enough.
fn seconds(wait: Duration) -> f64 {
    (wait.as_secs_f64() * 10.0).ceil() / 10.0
}
