//! `isolation: caller`: the session or child that each caller has of one upstream.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::supervisor::{Serves, Supervision};
use crate::back::upstream::Upstream;
use crate::back::upstream::status::Phase;
use crate::config::PerCaller;
use crate::decision::Agent;
use crate::model::{Caller, Client};
use crate::oauth::CallerToken;
use crate::support::spawn::spawn;

/// One that has failed is tried again only for a request, and no sooner than this.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(in crate::back) struct Callers {
    open: Mutex<HashMap<Agent, Personal>>,
    /// Stands in for a caller that has none.
    unopened: OnceLock<Arc<Upstream>>,
}

struct Personal {
    upstream: Arc<Upstream>,
    token: Option<CallerToken>,
    used_at: Instant,
}

impl Drop for Personal {
    fn drop(&mut self) {
        self.upstream.retire();
    }
}

impl Callers {
    /// The caller's own counterpart of `shared`, for a request that does not need it. None is started.
    pub(in crate::back) fn if_open(&self, caller: &Caller, shared: &Upstream) -> Arc<Upstream> {
        let open = self.open.lock().get(&caller.agent).map(|own| own.upstream.clone());
        open.unwrap_or_else(|| self.unopened.get_or_init(|| shared.out_of_reach("it is not open".into())).clone())
    }

    /// The caller's own counterpart of `shared`, which is started if there is none.
    pub(in crate::back) fn upstream_of(
        self: &Arc<Self>,
        caller: &Caller,
        client: &Client,
        shared: &Arc<Upstream>,
        bounds: PerCaller,
        supervision: &Arc<Supervision>,
    ) -> Arc<Upstream> {
        let bearer = match (shared.config.exchange_issuer(), client.bearer.as_ref().zip(caller.rival_issuers.as_ref()))
        {
            (None, _) => None,
            (Some(_), None) => return shared.out_of_reach("only a caller with a JWT has a token to exchange".into()),
            // It could show the token to us, and so speak for another issuer's subject.
            (Some(issuer), Some((_, rivals))) if rivals.iter().any(|rival| is_same_issuer(rival, issuer)) => {
                return shared.out_of_reach("it exchanges only the tokens of another issuer".into());
            }
            (Some(_), Some((bearer, _))) => Some(bearer),
        };
        let mut all = self.open.lock();
        if let Some(own) = all.get_mut(&caller.agent) {
            if let (Some(latest), Some(bearer)) = (&own.token, bearer) {
                latest.lock().clone_from(bearer);
            }
            own.used_at = Instant::now();
            if !own.upstream.status.borrow().phase.is_down() || own.upstream.created_at.elapsed() < RETRY_PAUSE {
                return own.upstream.clone();
            }
        } else if all.len() >= bounds.max_callers {
            let idle = all.iter().filter(|(_, own)| !own.upstream.is_busy());
            let Some(longest_idle) = idle.min_by_key(|(_, own)| own.used_at).map(|(agent, _)| agent.clone()) else {
                let limit = bounds.max_callers;
                return shared.out_of_reach(format!("its max_callers of {limit} is reached, and all of them are busy"));
            };
            all.remove(&longest_idle);
        }
        let token = bearer.map(|bearer| Arc::new(Mutex::new(bearer.clone())));
        let audience = Arc::new(shared.audience.narrowed_to(&caller.agent, client.era));
        let transport = shared.transport.fork(token.clone());
        let own = Upstream::new(shared.config.clone(), transport, audience, shared.retired.child_token());
        own.is_pinned.store(shared.is_pinned.load(Ordering::Relaxed), Ordering::Relaxed);
        *own.log_level.lock() = *shared.log_level.lock();
        let own = supervision.spawn(own, Serves::OneCaller);
        let closing = close_when_idle(self.clone(), caller.agent.clone(), bounds.idle_timeout);
        spawn(own.retired.clone().run_until_cancelled_owned(closing));
        all.insert(caller.agent.clone(), Personal { upstream: own.clone(), token, used_at: Instant::now() });
        own
    }
}

fn is_same_issuer(one: &str, other: &str) -> bool {
    one.trim().trim_end_matches('/') == other.trim().trim_end_matches('/')
}

async fn close_when_idle(callers: Arc<Callers>, caller: Agent, idle_timeout: Duration) {
    let mut due = Instant::now() + idle_timeout;
    loop {
        sleep_until(due).await;
        let mut all = callers.open.lock();
        let Some(own) = all.get_mut(&caller) else { return };
        if own.upstream.is_busy() {
            own.used_at = Instant::now();
        }
        due = own.used_at + idle_timeout;
        if due <= Instant::now() {
            all.remove(&caller);
            return;
        }
    }
}

impl Upstream {
    /// Set if each caller gets a connection of its own in place of this one. A stdio gateway has only one caller.
    pub(in crate::back) fn per_caller(&self) -> Option<PerCaller> {
        self.config.per_caller.filter(|_| self.audience.is_of_all_callers())
    }

    /// A counterpart that is down for this reason.
    fn out_of_reach(&self, reason: String) -> Arc<Self> {
        let retired = self.retired.child_token();
        let down = Self::new(self.config.clone(), self.transport.fork(None), self.audience.clone(), retired);
        down.status.send_modify(|status| status.phase = Phase::Down(reason));
        down.retire();
        Arc::new(down)
    }

    fn is_busy(&self) -> bool {
        let is_watched = || self.subscriptions.0.try_lock().map_or(true, |watched| !watched.is_empty());
        self.is_starting()
            || self.current().is_ok_and(|connection| connection.is_busy() || is_watched())
            || self.twin.lock().as_ref().is_some_and(|twin| twin.is_busy())
    }
}
