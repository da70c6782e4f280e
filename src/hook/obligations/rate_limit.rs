//! `rate_limit`: each session gets the configured number of such calls a minute.

use std::collections::{HashMap, VecDeque};
use std::num::NonZeroU32;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::obligation::{Obligation, Setting};
use crate::decision::obligation::RATE_LIMIT;
use crate::hook::{Case, Refusal};

const WINDOW: Duration = Duration::from_secs(60);

/// A sliding window, because a token bucket would let twice the limit through in its first minute.
#[derive(Default)]
pub(super) struct RateLimiter(Mutex<HashMap<String, VecDeque<Instant>>>);

#[async_trait]
impl Obligation for RateLimiter {
    fn name(&self) -> &str {
        RATE_LIMIT
    }

    fn is_set_up(&self, setting: Setting<'_>) -> bool {
        setting.rate_limit_per_minute.is_some()
    }

    async fn honour(&self, case: &Case, setting: Setting<'_>) -> Result<(), Refusal> {
        let unset =
            || Refusal::failed_obligation(RATE_LIMIT, "the config does not set obligations.rate_limit.per_minute");
        let per_minute = setting.rate_limit_per_minute.ok_or_else(unset)?;
        self.admit(&case.envelope.agent.session_id, per_minute).map_err(|wait| Refusal::over_rate(per_minute, wait))
    }
}

impl RateLimiter {
    /// Counts a call, or says how long it must wait.
    fn admit(&self, session: &str, per_minute: NonZeroU32) -> Result<(), Duration> {
        let mut sessions = self.0.lock();
        if !sessions.contains_key(session) {
            sessions.retain(|_, calls| calls.back().is_some_and(|last| last.elapsed() < WINDOW));
        }
        let calls = sessions.entry(session.to_owned()).or_default();
        calls.drain(..calls.partition_point(|at| at.elapsed() >= WINDOW));
        if let Some(oldest) = calls.iter().nth_back(per_minute.get() as usize - 1) {
            return Err(WINDOW.saturating_sub(oldest.elapsed()));
        }
        calls.push_back(Instant::now());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_call_is_admitted_when_the_oldest_leaves_the_window() {
        let (limiter, two) = (RateLimiter::default(), NonZeroU32::new(2).unwrap());
        limiter.admit("a", two).unwrap();
        tokio::time::advance(Duration::from_secs(40)).await;
        limiter.admit("a", two).unwrap();
        assert_eq!(limiter.admit("a", two), Err(Duration::from_secs(20)));
        limiter.admit("b", two).unwrap();
        tokio::time::advance(Duration::from_secs(20)).await;
        limiter.admit("a", two).unwrap();
        assert_eq!(limiter.admit("a", two), Err(Duration::from_secs(40)));
    }
}
