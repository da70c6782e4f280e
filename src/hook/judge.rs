//! Gets core's verdict on a call: afresh, or by resubmitting the hold that it is a retry of.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::hold_index::{CallKey, HoldIndex, KnownHold};
use super::turns::{Turn, Turns};
use super::{Case, Refusal, envelope};
use crate::audit::Signer;
use crate::decision::{
    Approval, BlastRadius, Core, CoreError, Decision, Envelope, HoldStatus, Reversibility, Verb, Verdict,
};

/// How many dead holds one call tries before it is decided afresh.
const MAX_RESUBMISSIONS: usize = 8;

/// The obligations of an allow, or the refusal.
type Ruling = Result<Vec<String>, Refusal>;

/// All that belongs to one core, and so survives a reload that keeps the core.
struct Court {
    core: Arc<dyn Core>,
    timeout: Duration,
    holds: HoldIndex,
    turns: Turns,
    /// Sessions whose last fresh decision was a hold, as happens once a budget is spent.
    under_pressure: Mutex<HashSet<String>>,
}

pub(crate) struct Judge {
    court: Arc<Court>,
    signer: Arc<Signer>,
}

impl Judge {
    pub(crate) fn new(core: Arc<dyn Core>, timeout: Duration, signer: Arc<Signer>) -> Self {
        let holds = HoldIndex::new(core.clone(), timeout);
        Self {
            court: Arc::new(Court { core, timeout, holds, turns: Turns::default(), under_pressure: Mutex::default() }),
            signer,
        }
    }

    pub(crate) fn with_signer(&self, signer: Arc<Signer>) -> Self {
        Self { court: self.court.clone(), signer }
    }

    /// For a core that was opened again on the same holds, whose obligations only we know.
    pub(crate) fn inherit_holds(&self, earlier: &Self) {
        self.court.holds.copy_from(&earlier.court.holds);
    }

    pub(crate) fn core(&self) -> &dyn Core {
        &*self.court.core
    }

    /// Learns, in the background, of the holds that earlier processes raised.
    pub(crate) fn start_learning_holds(&self) {
        let court = self.court.clone();
        tokio::spawn(async move { court.holds.fill().await });
    }

    pub(super) async fn ask(&self, envelope: &mut Envelope) -> Result<Decision, CoreError> {
        if envelope.meta.signature.is_some() {
            envelope.meta = envelope::fresh_meta();
        }
        self.signer.sign_envelope(envelope);
        self.court.core.decide(envelope).await
    }

    pub(super) async fn rule(&self, case: &mut Case) -> Ruling {
        if let Some(id) = case.named_hold.clone()
            && let Some(ruling) = self.retry_named(case, id).await
        {
            return ruling;
        }
        let holds = &self.court.holds;
        let axes = case.class.axes;
        let is_grave = axes.reversibility == Reversibility::Irreversible && axes.blast_radius == BlastRadius::Broad;
        if case.class.verb != Verb::Read && !is_grave {
            // A new process has a new budget, and would allow what a person has just rejected.
            holds.fill().await;
        }
        let is_retry = !holds.is_empty() && holds.best(&CallKey::of(&case.envelope), &[]).is_some();
        if is_grave || is_retry {
            holds.refresh().await;
        }
        let may_be_held =
            is_grave || is_retry || self.court.under_pressure.lock().contains(&case.envelope.agent.session_id);
        let mut tried = Vec::new();
        let _turn = if may_be_held { Some(self.take_turn(case).await?) } else { None };
        if may_be_held && let Some(ruling) = self.retry_known(case, &mut tried).await {
            return ruling;
        }
        let decision = self.submit(case, None).await?;
        self.note_pressure(case, decision.verdict == Verdict::RequireApproval && !is_grave);
        if decision.verdict == Verdict::RequireApproval && !is_grave {
            // Only now is it clear that another replica may have held the same call.
            holds.refresh().await;
            tried.extend(decision.hold_id.clone());
            let held_envelope = case.envelope.clone();
            if let Some(ruling) = self.retry_known(case, &mut tried).await {
                return ruling;
            }
            (case.envelope, case.decision) = (held_envelope, Some(decision.clone()));
        }
        self.obey(case, decision)
    }

    /// Identical calls go one at a time, so that they raise one hold.
    async fn take_turn(&self, case: &Case) -> Result<Turn, Refusal> {
        let key = CallKey::of(&case.envelope);
        tokio::time::timeout(self.court.timeout, self.court.turns.take(&key.0)).await.map_err(|_| {
            Refusal::core_failed(&CoreError::Unreachable(
                "timed out behind identical calls (REEFLEX_MCP_TIMEOUT)".into(),
            ))
        })
    }

    fn note_pressure(&self, case: &Case, was_held: bool) {
        let (mut sessions, session) = (self.court.under_pressure.lock(), &case.envelope.agent.session_id);
        if was_held {
            sessions.insert(session.clone())
        } else {
            sessions.remove(session)
        };
    }

    async fn submit(&self, case: &mut Case, hold: Option<&KnownHold>) -> Result<Decision, Refusal> {
        case.decision = None;
        case.envelope.approval = hold.map_or_else(Approval::default, |hold| Approval {
            hold_id: Some(hold.id.clone()),
            parent_decision_id: hold.decision_id.clone(),
            present: true,
        });
        let decision = self.ask(&mut case.envelope).await.map_err(|error| Refusal::core_failed(&error))?;
        Ok(case.decision.insert(decision).clone())
    }

    fn obey(&self, case: &Case, decision: Decision) -> Ruling {
        match decision.verdict {
            Verdict::Allow => Ok(decision.obligations),
            Verdict::Deny => Err(Refusal::denied(&decision, case)),
            Verdict::RequireApproval => {
                if let Some(hold) = KnownHold::raised_by(&decision) {
                    self.court.holds.remember(CallKey::of(&case.envelope), hold);
                }
                Err(Refusal::held(&decision, case))
            }
        }
    }

    /// `None` if no live hold covers the call.
    async fn retry_known(&self, case: &mut Case, tried: &mut Vec<String>) -> Option<Ruling> {
        let key = CallKey::of(&case.envelope);
        while let Some(hold) = self.court.holds.best(&key, tried).filter(|_| tried.len() < MAX_RESUBMISSIONS) {
            let decision = match self.submit(case, Some(&hold)).await {
                Ok(decision) => decision,
                Err(refusal) => return Some(Err(refusal)),
            };
            match decision.hold_failure() {
                Some(
                    "expired" | "consumed" | "already_consumed" | "not_found" | "envelope_mismatch" | "actor_mismatch",
                ) => {
                    self.court.holds.forget(&key, &hold.id);
                    tried.push(hold.id);
                    // Whoever spent it may have raised the next hold already.
                    self.court.holds.refresh().await;
                }
                _ => return Some(self.obey_retry(case, &key, hold, decision).await),
            }
        }
        None
    }

    /// `None` if the named hold is as good as none: expired, or raised in observe mode.
    async fn retry_named(&self, case: &mut Case, id: String) -> Option<Ruling> {
        let stored = match self.court.core.hold(&id).await {
            Ok(Some(stored)) if stored.is_observed() || stored.has_expired() => return None,
            Ok(Some(stored)) => stored,
            Ok(None) => return Some(Err(Refusal::bad_hold("not_found", &id))),
            Err(error) => return Some(Err(Refusal::core_failed(&error))),
        };
        let (key, stored_key) = (CallKey::of(&case.envelope), CallKey::of_json(&stored.envelope));
        let mut hold = KnownHold::from(stored);
        if key == stored_key && hold.status != HoldStatus::Consumed {
            hold = self.court.holds.remember(stored_key.clone(), hold);
        }
        Some(match self.submit(case, Some(&hold)).await {
            Err(refusal) => Err(refusal),
            Ok(decision) if decision.hold_failure() == Some("expired") => return None,
            // Core looks at a hold's status first, and would call any other call still held.
            Ok(decision) if decision.hold_failure() == Some("not_approved") && key != stored_key => {
                Err(Refusal::bad_hold("envelope_mismatch", &id))
            }
            Ok(decision) => self.obey_retry(case, &key, hold, decision).await,
        })
    }

    async fn obey_retry(&self, case: &mut Case, key: &CallKey, hold: KnownHold, mut decision: Decision) -> Ruling {
        match decision.hold_failure() {
            Some("not_approved") => Err(Refusal::still_held(&decision, &hold)),
            Some("rejected") => {
                Err(Refusal::rejected(&decision, &hold.id, self.court.core.hold(&hold.id).await.ok().flatten()))
            }
            _ if decision.verdict == Verdict::Allow => {
                self.court.holds.forget(key, &hold.id);
                // An approved retry carries no obligations, so those of the hold apply.
                decision.obligations.extend(hold.obligations);
                decision.parent_decision_id = decision.parent_decision_id.or(hold.decision_id);
                Ok(case.decision.insert(decision).obligations.clone())
            }
            _ => self.obey(case, decision),
        }
    }
}
