//! Remembers core's live holds by the call that they cover, because a client only repeats the call.
//!
//! This is a cache. Core checks every hold that is resubmitted, so a wrong entry can allow nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::decision::canonical::{Sorted, sha256};
use crate::decision::{Core, CoreError, Decision, Envelope, Hold, HoldQuery, HoldStatus};

const PAGE_SIZE: usize = 1000;
const MAX_PAGES_PER_STATUS: usize = 20;
const MAX_SCAN_TIME: Duration = Duration::from_secs(5);
/// For a core that does not say when a hold expires.
const ASSUMED_LIFETIME: SignedDuration = SignedDuration::from_hours(4);

/// Equal for two envelopes if an approval of one covers the other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CallKey(pub String);

impl CallKey {
    pub(super) fn of(envelope: &Envelope) -> Self {
        let Envelope { action, agent, axes, magnitude, params, target, .. } = envelope;
        Self::of_json(&json!({
            "action": action, "agent": agent, "axes": axes, "magnitude": magnitude, "params": {"amount": params.amount}, "target": target,
        }))
    }

    /// Leaves out the verb, which core rewrites, and `target.ref`, which the digest covers.
    pub(super) fn of_json(envelope: &Value) -> Self {
        let (agent, target) = (&envelope["agent"], &envelope["target"]);
        let target = ["arguments_sha256", "environment", "kind", "system", "upstream", "upstream_sha256"]
            .map(|key| &target[key]);
        let (count, amount) = (&envelope["magnitude"]["count"], envelope["params"]["amount"].as_f64());
        Self(sha256(&(
            &agent["id"],
            &agent["on_behalf_of"],
            &envelope["action"]["ability"],
            target,
            Sorted(&envelope["axes"]),
            count,
            amount,
        )))
    }
}

#[derive(Clone)]
pub(super) struct KnownHold {
    pub id: String,
    pub status: HoldStatus,
    pub created: Timestamp,
    pub expires: Timestamp,
    pub rule: String,
    /// The decision that held the call.
    pub decision_id: Option<String>,
    /// Of that decision. Core does not store them, so only the process that was told knows them.
    pub obligations: Vec<String>,
}

impl KnownHold {
    pub(super) fn raised_by(decision: &Decision) -> Option<Self> {
        let created = Timestamp::now();
        let stated_expiry = decision.expires_ts.as_ref().and_then(|text| text.parse().ok());
        Some(Self {
            id: decision.hold_id.clone()?,
            status: HoldStatus::Pending,
            created,
            expires: stated_expiry.or(created.checked_add(ASSUMED_LIFETIME).ok())?,
            rule: decision.rule.clone(),
            decision_id: decision.decision_id.clone(),
            obligations: decision.obligations.clone(),
        })
    }
}

impl From<Hold> for KnownHold {
    fn from(hold: Hold) -> Self {
        let Hold { id, status, created_ts, expires_ts, rule_id, decision_id, .. } = hold;
        Self {
            id,
            status,
            created: created_ts,
            expires: expires_ts,
            rule: rule_id,
            decision_id,
            obligations: Vec::new(),
        }
    }
}

pub(super) struct HoldIndex {
    core: Arc<dyn Core>,
    scan_time: Duration,
    holds: Mutex<HashMap<CallKey, Vec<KnownHold>>>,
    /// When the latest finished scan began. It is locked for the length of a scan.
    scanned_at: tokio::sync::Mutex<Option<Instant>>,
    filled: tokio::sync::OnceCell<()>,
}

impl HoldIndex {
    pub(super) fn new(core: Arc<dyn Core>, core_timeout: Duration) -> Self {
        let scan_time = core_timeout.min(MAX_SCAN_TIME);
        Self {
            core,
            scan_time,
            holds: Mutex::default(),
            scanned_at: tokio::sync::Mutex::default(),
            filled: tokio::sync::OnceCell::new(),
        }
    }

    pub(super) fn copy_from(&self, other: &Self) {
        self.holds.lock().clone_from(&other.holds.lock());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.holds.lock().is_empty()
    }

    /// A rejection first, then an approval, then the oldest that is pending.
    pub(super) fn best(&self, key: &CallKey, except: &[String]) -> Option<KnownHold> {
        let (holds, now) = (self.holds.lock(), Timestamp::now());
        let live = holds.get(key)?.iter().filter(|hold| hold.expires > now && !except.contains(&hold.id));
        live.min_by_key(|hold| (hold.status != HoldStatus::Rejected, hold.status != HoldStatus::Approved, hold.created))
            .cloned()
    }

    /// Returns the hold as it is now known, with any obligations that were known before.
    pub(super) fn remember(&self, key: CallKey, mut hold: KnownHold) -> KnownHold {
        let mut holds = self.holds.lock();
        let of_call = holds.entry(key).or_default();
        match of_call.iter_mut().find(|known| known.id == hold.id) {
            Some(known) => {
                if hold.obligations.is_empty() {
                    hold.obligations = std::mem::take(&mut known.obligations);
                }
                *known = hold.clone();
            }
            None => of_call.push(hold.clone()),
        }
        hold
    }

    pub(super) fn forget(&self, key: &CallKey, id: &str) {
        self.holds.lock().get_mut(key).into_iter().for_each(|of_call| of_call.retain(|known| known.id != id));
    }

    /// Returns when the first scan has ended.
    pub(super) async fn fill(&self) {
        self.filled.get_or_init(|| self.refresh()).await;
    }

    /// Returns after a scan that began after this call. Callers share scans, and a failed one changes nothing.
    pub(super) async fn refresh(&self) {
        let asked_at = Instant::now();
        let mut scanned_at = self.scanned_at.lock().await;
        if scanned_at.is_some_and(|began| began > asked_at) {
            return;
        }
        let began = Instant::now();
        match timeout_at(began + self.scan_time, self.scan()).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::warn!("cannot list core's holds, so retries may be decided afresh: {error}"),
            Err(_) => tracing::warn!("listing core's holds took too long, so retries may be decided afresh"),
        }
        *scanned_at = Some(began);
        let now = Timestamp::now();
        self.holds.lock().retain(|_, of_call| {
            of_call.retain(|hold| hold.expires > now);
            !of_call.is_empty()
        });
    }

    /// Resolved holds go first: they matter most if time runs out. One that is resolved during
    /// the scan is missed, and found by the next.
    async fn scan(&self) -> Result<(), CoreError> {
        for status in [HoldStatus::Rejected, HoldStatus::Approved, HoldStatus::Pending] {
            let mut query = HoldQuery { status: Some(status), limit: Some(PAGE_SIZE), cursor: None };
            for _ in 0..MAX_PAGES_PER_STATUS {
                let page = self.core.holds(&query).await?;
                let ours =
                    page.items.into_iter().filter(|hold| hold.envelope["target"]["arguments_sha256"].is_string());
                for hold in ours.filter(|hold| hold.status == status && !hold.has_expired() && !hold.is_observed()) {
                    self.remember(CallKey::of_json(&hold.envelope), hold.into());
                }
                if page.next_cursor.is_none() || page.next_cursor == query.cursor {
                    break;
                }
                query.cursor = page.next_cursor;
            }
        }
        Ok(())
    }
}
