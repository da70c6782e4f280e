//! `isolation: caller`: the bounds on an upstream's sessions or children, when each caller has its own.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::section::{Isolation, UpstreamSection};
use crate::support::error::{Error, Result};
use crate::support::scalars::Seconds;

const MOST_CHILDREN: usize = 64;
const MOST_SESSIONS: usize = 1024;
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct PerCaller {
    pub max_callers: usize,
    pub idle_timeout: Duration,
}

impl PerCaller {
    /// `None` for an upstream that is shared.
    pub(super) fn of(section: &UpstreamSection) -> Result<Option<Self>> {
        let exchanges = section.auth.as_ref().is_some_and(|auth| auth.exchange.is_some());
        match section.isolation {
            Some(Isolation::Caller) if section.auth.as_ref().is_some_and(|auth| auth.login.is_some()) => {
                return Err(Error::new("`auth.login` is one person's, so it cannot go with `isolation: caller`")
                    .with_hint("use `auth.exchange` to reach the server as each caller"));
            }
            Some(Isolation::Caller) => {}
            // A server ties a session to whoever opened it.
            None if exchanges => {}
            Some(Isolation::Shared) if exchanges => {
                return Err(Error::new("`auth.exchange` cannot go with `isolation: shared`")
                    .with_hint("write `isolation: caller`, or use `auth.oauth` for one token that all callers share"));
            }
            _ if section.max_callers.is_some() || section.idle_timeout.is_some() => {
                return Err(Error::new("`max_callers` and `idle_timeout` need `isolation: caller`"));
            }
            _ => return Ok(None),
        }
        let usual = if section.url.is_some() { MOST_SESSIONS } else { MOST_CHILDREN };
        Ok(Some(Self {
            max_callers: section.max_callers.map_or(usual, NonZeroUsize::get),
            idle_timeout: section.idle_timeout.map_or(IDLE_TIMEOUT, |Seconds(timeout)| timeout),
        }))
    }
}
