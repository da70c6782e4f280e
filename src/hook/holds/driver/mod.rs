//! Takes one call through the stages in `life`, and does the I/O that each waits for.

mod asking;
mod concluding;

use std::sync::OnceLock;
use std::time::Duration;

use super::known_hold::KnownHold;
use super::life::{Event, Named, Note, Recollection, Risk, Stage};
use super::tracker::HoldTracker;
use crate::audit::Signer;
use crate::decision::{
    Approval, BlastRadius, CallKey, CoreError, Decision, Envelope, HoldStatus, Reversibility, Then, Verb,
};
use crate::hook::obligations::{Obligations, Setting};
use crate::hook::turns::Turn;
use crate::hook::{Case, Refusal};
use crate::wire::Json;

/// The rejections are read again a little early, beside the decision, so that they are seldom stale once it has come.
const READ_AGAIN_AFTER: Duration = Duration::from_millis(1500);

/// The obligations of an allow, or the refusal.
pub(super) type Clearance = Result<Vec<String>, Refusal>;

pub(super) struct Driver<'a> {
    tracker: &'a HoldTracker,
    signer: &'a Signer,
    obligations: &'a Obligations,
    setting: Setting<'a>,
    case: &'a mut Case,
    risk: Risk,
    /// An ordinary read never needs it.
    key: OnceLock<CallKey>,
    /// Kept until the call has its ruling.
    turn: Option<Turn>,
    /// How the last scan of core's holds for this call ended.
    scanned: Option<Result<(), CoreError>>,
    /// How the reading of the rejections beside its decision failed.
    rejections_unread: Option<CoreError>,
    /// The `_meta` to send if the hold that is being claimed lets the call run.
    approved_meta: Option<Json>,
    /// The envelope and the answer that raised the call's own hold, once it has been sent again as a retry of another.
    as_raised: Option<Box<(Envelope, Option<Decision>)>>,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        tracker: &'a HoldTracker,
        signer: &'a Signer,
        obligations: &'a Obligations,
        setting: Setting<'a>,
        case: &'a mut Case,
    ) -> Self {
        let risk = match (case.class.axes.reversibility, case.class.axes.blast_radius, case.class.verb) {
            _ if case.envelope.ruled(Then::Hold).is_some() => Risk::Grave,
            (Reversibility::Irreversible, BlastRadius::Broad, _) if case.continues.is_none() => Risk::Grave,
            (.., Verb::Read) => Risk::Read,
            _ => Risk::Change,
        };
        let (key, turn, scanned, rejections_unread, approved_meta, as_raised) = Default::default();
        Self {
            tracker,
            signer,
            obligations,
            setting,
            case,
            risk,
            key,
            turn,
            scanned,
            rejections_unread,
            approved_meta,
            as_raised,
        }
    }

    pub(super) async fn run(mut self) -> Clearance {
        let (mut stage, risk) = (Stage::first(self.case.named_hold.clone()), self.risk);
        loop {
            // The rarer stages are boxed, or every call's future would be as large as theirs.
            let event = match stage {
                Stage::FetchingNamed { ref id } => {
                    Box::pin(self.fetch(id)).await.map_or_else(Event::Failed, Event::Fetched)
                }
                Stage::ClaimingNamed { ref hold, is_same_call: true } => Box::pin(self.claim(hold)).await?,
                Stage::ClaimingNamed { hold: KnownHold { ref id, .. }, .. } | Stage::ClaimingUnknown { ref id } => {
                    self.approved_meta = Some(Json::EMPTY_OBJECT);
                    self.submit(Approval { hold_id: Some(id.clone()), parent_decision_id: None, present: true }, None)
                        .await
                }
                Stage::Recalling => Event::Recalled(self.recall().await),
                Stage::Refreshing(_) => {
                    self.scanned = Some(self.tracker.scanner.refresh(self.key()).await);
                    self.rejections_unread = self.tracker.rejections.learn_older_than(Duration::ZERO).await.err();
                    Event::Refreshed
                }
                Stage::Queueing(_) => self.take_turn().await.map_or_else(Event::Failed, |()| Event::GotTurn),
                Stage::Choosing(ref search) => Event::Chose(self.choose(&search.dead, search.raised.as_deref())),
                Stage::Claiming(ref search, ref hold) => {
                    if search.raised.is_some() && self.as_raised.is_none() {
                        self.as_raised = Some(Box::new((self.case.envelope.clone(), self.case.decision.take())));
                    }
                    Box::pin(self.claim(hold)).await?
                }
                Stage::Deciding => self.submit(Approval::default(), None).await,
                Stage::Ended(conclusion) => return self.conclude(conclusion).await,
            };
            let note;
            (stage, note) = stage.step(risk, event);
            if let Some(note) = note {
                self.keep(note);
            }
        }
    }

    fn key(&self) -> &CallKey {
        self.key.get_or_init(|| CallKey::of(&self.case.envelope))
    }

    /// A rejection binds the call wherever it goes. Any other hold is for one destination.
    fn fits(&self, hold: &KnownHold) -> bool {
        hold.status == HoldStatus::Rejected
            || hold.terms.as_ref().is_none_or(|terms| terms.are_for_the_destination_of(&self.case.envelope))
    }

    fn rejection(&self) -> Option<KnownHold> {
        let HoldTracker { core, index, .. } = self.tracker;
        (!index.is_empty()).then(|| index.rejection(self.key(), core.now()))?
    }

    async fn fetch(&mut self, id: &str) -> Result<Named, CoreError> {
        let HoldTracker { core, index, rejections, .. } = self.tracker;
        rejections.learn_older_than(READ_AGAIN_AFTER).await?;
        // Naming an approved duplicate is no way round a rejection. The bundled core sees to that itself.
        if let Some(hold) = self.rejection().filter(|_| !core.binds_rejections()) {
            return Ok(Named::Found { hold, is_same_call: true });
        }
        let found = match core.hold(id).await? {
            Some(stored) if stored.is_observed() => return Ok(Named::Void),
            Some(stored) if stored.has_expired() && stored.status != HoldStatus::Consumed => return Ok(Named::Void),
            Some(stored) => Some((CallKey::of_stored(&stored.envelope), KnownHold::from(stored))),
            // A core may raise holds and not show them.
            None => index.find(id),
        };
        Ok(found.map_or(Named::Unknown, |(key, hold)| Named::Found {
            is_same_call: key == *self.key() && self.fits(&hold),
            hold,
        }))
    }

    async fn recall(&mut self) -> Recollection {
        let HoldTracker { core, index, scanner, held_sessions, .. } = self.tracker;
        if self.risk == Risk::Change {
            // A new process has a new budget, and would allow what is still waiting for a person.
            scanner.fill().await;
        }
        if !index.is_empty() && index.knows(self.key(), core.now()) {
            Recollection::Hold
        } else if held_sessions.lock().contains(&self.case.envelope.agent.session_id) {
            Recollection::HeldSession
        } else {
            Recollection::Nothing
        }
    }

    async fn take_turn(&mut self) -> Result<(), CoreError> {
        if self.turn.is_none() {
            let key = self.key().clone();
            self.turn = Some(self.tracker.queued(self.tracker.turns.take(&key.0)).await?);
        }
        Ok(())
    }

    fn choose(&self, dead: &[String], just_raised: Option<&str>) -> Option<KnownHold> {
        let fit = |hold: &KnownHold| !dead.contains(&hold.id) && self.fits(hold);
        let hold = self.tracker.index.best(self.key(), self.tracker.core.now(), fit, just_raised)?;
        // A rejection that has been withdrawn can turn out to be pending for another destination.
        let is_outdated = hold.terms.as_ref().is_some_and(|terms| {
            terms.are_outdated_by(&self.case.envelope) || !terms.are_for_the_destination_of(&self.case.envelope)
        });
        Some(KnownHold { is_outdated, ..hold })
    }

    fn keep(&self, note: Note) {
        let (HoldTracker { index, held_sessions, .. }, session) = (self.tracker, &self.case.envelope.agent.session_id);
        match note {
            Note::SessionHeld(true) => _ = held_sessions.lock().insert(session.clone()),
            Note::SessionHeld(false) => _ = held_sessions.lock().remove(session),
            Note::Dead(id) => index.forget(&id),
            Note::Told(id) => index.mark_named(&id),
        }
    }
}
