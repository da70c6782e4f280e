//! Sends a call to core, as a new one or as the retry of a hold.

use super::{Driver, READ_AGAIN_AFTER};
use crate::decision::{Approval, HoldStatus};
use crate::hook::Refusal;
use crate::hook::assessment::also_sent::{approved_meta, shown_meta};
use crate::hook::holds::known_hold::{KnownHold, meta_digest};
use crate::hook::holds::life::Event;
use crate::hook::holds::terms::Terms;
use crate::hook::holds::tracker::HoldTracker;

impl Driver<'_> {
    /// Sends the call as a retry of `hold`. First it makes sure that the call could run, so that no approval is wasted.
    pub(super) async fn claim(&mut self, hold: &KnownHold) -> Result<Event<'_>, Refusal> {
        let prepared = self.prepare_to_run(hold).await;
        // A rejection is worth telling whatever else has failed.
        if hold.status == HoldStatus::Rejected && prepared.is_err() && self.is_still_rejected(hold).await {
            return Err(self.rejected(&hold.id).await);
        }
        prepared?;
        Ok(self.submit(hold.claim(), hold.terms.as_deref()).await)
    }

    async fn is_still_rejected(&self, hold: &KnownHold) -> bool {
        self.tracker.core.hold(&hold.id).await.ok().flatten().is_none_or(|stored| stored.status == HoldStatus::Rejected)
    }

    async fn prepare_to_run(&mut self, hold: &KnownHold) -> Result<(), Refusal> {
        let HoldTracker { core, index, scanner, rejections, .. } = self.tracker;
        let unread = |error| Refusal::holds_unread(&error);
        rejections.learn_older_than(READ_AGAIN_AFTER).await.map_err(unread)?;
        let is_told =
            hold.obligations.is_some() || index.find(&hold.id).is_some_and(|(_, known)| known.obligations.is_some());
        // Only a twin can tell its obligations, and only a whole scan is sure to find that.
        if !is_told && !core.binds_rejections() {
            let scanned = match self.scanned.take() {
                Some(scanned) => scanned,
                None => scanner.refresh(self.key()).await,
            };
            self.scanned.insert(scanned).clone().map_err(unread)?;
        }
        let (obligations, also_sent) = (self.obligations_of(hold), self.case.envelope.params.also_sent.as_ref());
        let has_other_meta = hold.meta_sha256 != meta_digest(also_sent);
        self.approved_meta = None;
        if obligations.is_empty() && !has_other_meta {
            return Ok(());
        }
        let stored = core.hold(&hold.id).await.map_err(unread)?;
        if has_other_meta {
            let seen = stored.as_ref().and_then(|stored| shown_meta(stored.envelope["params"].get("also_sent")));
            self.approved_meta = Some(approved_meta(seen, shown_meta(also_sent), self.case.own_meta.as_ref()));
        }
        if stored.is_some_and(|stored| stored.status == HoldStatus::Approved && !stored.has_expired()) {
            let kept = || Some(format!("The approval of hold {} is kept, so repeat this exact call.", hold.id));
            let honoured = self.obligations.honour_early(&obligations, self.case, self.setting).await;
            honoured.map_err(|refusal| refusal.noting(kept()))?;
        }
        Ok(())
    }

    /// An approved retry carries no obligations, so those of every hold of the call apply.
    pub(super) fn obligations_of(&self, hold: &KnownHold) -> Vec<String> {
        let mut all = self.tracker.index.obligations(self.key());
        all.extend(hold.obligations.iter().flatten().cloned());
        all.into_iter().collect()
    }

    /// The case keeps the last envelope and answer, so that its record is true even if it is cancelled.
    pub(super) async fn submit(&mut self, approval: Approval, held_as: Option<&Terms>) -> Event<'_> {
        (self.case.decision, self.case.envelope.approval) = (None, approval);
        let envelope = &mut self.case.envelope;
        let mut terms = held_as.filter(|terms| terms.can_stand_for(envelope)).cloned();
        terms.iter_mut().for_each(|terms| terms.exchange(envelope));
        let reading = self.tracker.rejections.learn_older_than(READ_AGAIN_AFTER);
        let (answer, read) = tokio::join!(self.tracker.ask(envelope, self.signer), reading);
        terms.iter_mut().for_each(|terms| terms.exchange(envelope));
        self.rejections_unread = read.err();
        match answer {
            Ok(decision) => {
                let decision = self.case.decision.insert(decision);
                if let Some(raised) =
                    decision.raised_hold().and_then(|_| KnownHold::raised_by(decision, self.tracker.core.now()))
                {
                    Box::pin(self.take_in(raised)).await;
                }
                self.answer().map_or_else(Event::Failed, Event::Answered)
            }
            Err(error) => Event::Failed(error),
        }
    }

    /// Remembers a hold that the call has raised, and sees to it that other gateways can learn its obligations.
    async fn take_in(&self, raised: KnownHold) {
        let (HoldTracker { core, index, .. }, envelope) = (self.tracker, &self.case.envelope);
        let (id, obligations) = (raised.id.clone(), raised.obligations.clone().unwrap_or_default());
        let (terms, meta_sha256) =
            (Some(Box::new(Terms::of(envelope))), meta_digest(envelope.params.also_sent.as_ref()));
        index.remember(self.key().clone(), KnownHold { terms, meta_sha256, ..raised });
        // A core that does not show its holds has nowhere to keep them.
        let needs_no_twin =
            async || core.hold(&id).await.is_ok_and(|found| found.is_none_or(|hold| hold.obligations().is_some()));
        if obligations.is_empty() || needs_no_twin().await {
            return;
        }
        let mut twin = envelope.clone();
        (twin.context.obligations, twin.context.twin_of) = (obligations, Some(id.clone()));
        if !self.tracker.ask(&mut twin, self.signer).await.is_ok_and(|answer| answer.raised_hold().is_some()) {
            tracing::warn!("core did not take the obligations of hold {id}, so only this process will apply them");
        }
    }
}
