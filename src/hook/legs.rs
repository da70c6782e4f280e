//! Tells the later legs of a call, which answer its upstream's `input_required`, from new calls.
//!
//! A caller can invent a `requestState`, so a leg continues a call only if we saw the upstream ask for it.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::case::{Case, ExpectedLeg};
use crate::decision::canonical::sha256;
use crate::decision::{Axes, Envelope, Leg, Then};
use crate::model::TaskTerms;
use crate::support::limits;
use crate::wire::{Answer, Json, Key};

const LIFETIME: Duration = Duration::from_secs(600);
const MOST_EXPECTED: usize = 4 * limits::CALLS_IN_FLIGHT;

#[derive(Default)]
pub(super) struct Legs(Mutex<VecDeque<ExpectedLeg>>);

impl Legs {
    /// Expects the next leg if the upstream has asked for input. A leg that was not sent may come again.
    pub(super) fn note_end(&self, case: &mut Case, answer: &Answer) {
        if let Some(asked) = answer.as_ref().ok().filter(|result| result.asks_for_input()) {
            self.expect(case, asked.get(Key::RequestState));
        }
        if let Some(unsent) = case.continues.take().filter(|leg| case.dispatched_at.is_none() && !leg.key.is_empty()) {
            self.put(unsent);
        }
    }

    fn expect(&self, case: &Case, request_state: Option<&Json>) {
        let (earlier, approved) = (case.envelope.context.leg, case.is_approved());
        let leg = Leg { approved, round: earlier.map_or(1, |leg| leg.round) + 1 };
        let approved_meta = approved.then(|| case.own_meta.clone().unwrap_or(Json::EMPTY_OBJECT));
        if leg.round <= limits::ROUNDS + 1
            && approved_meta.as_ref().is_none_or(|meta| meta.len() <= limits::SMALL_MESSAGE_BYTES)
        {
            let obligations = case.obligations.clone();
            self.put(ExpectedLeg {
                key: key(case, request_state),
                asked_at: Instant::now(),
                leg,
                obligations,
                approved_meta,
            });
        }
    }

    /// If `case` is a leg that we expect, takes it off the list and describes it to core as no more than an answer.
    pub(super) fn recognise(&self, case: &mut Case) {
        let Some(call) = case.call.as_ref().filter(|call| call.is_later_leg()) else { return };
        case.continues = match call.updated_task() {
            Some(task) => Some(leg_of(&task.terms)),
            None => {
                let (key, mut expected) = (key(case, call.request_state.as_ref()), self.0.lock());
                let place = expected.iter().position(|leg| leg.key == key && leg.asked_at.elapsed() < LIFETIME);
                place.and_then(|place| expected.remove(place))
            }
        };
        if let Some(expected) = &case.continues {
            soften(&mut case.envelope, expected.leg);
            // It may still name the hold that its first leg spent. A hold of its own is found by the call.
            case.named_hold = None;
        }
    }

    fn put(&self, leg: ExpectedLeg) {
        let mut expected = self.0.lock();
        expected.truncate(MOST_EXPECTED);
        expected.push_front(leg);
    }
}

/// The signed id of a task vouches for its updates, so they are on no list, and have no key.
fn leg_of(terms: &TaskTerms) -> ExpectedLeg {
    ExpectedLeg {
        key: String::new(),
        asked_at: Instant::now(),
        leg: Leg { approved: terms.approved, round: 2 },
        obligations: terms.obligations.clone(),
        approved_meta: terms.approved.then_some(Json::EMPTY_OBJECT),
    }
}

fn key(case: &Case, request_state: Option<&Json>) -> String {
    let Envelope { agent, target, .. } = &case.envelope;
    let state = request_state.and_then(|state| state.view().as_text());
    sha256(&(&agent.id, &agent.on_behalf_of, &*case.tool, &target.destination, &case.arguments_sha256, state))
}

/// The first leg was judged and charged for the whole call. The verb stays, so that a freeze still stops it.
fn soften(envelope: &mut Envelope, leg: Leg) {
    envelope.target.environment = envelope.standing().1;
    (envelope.axes, envelope.magnitude.count) = (Axes::MILD.into(), 1);
    (envelope.params.amount, envelope.params.currency) = (None, None);
    (envelope.context.leg, envelope.context.kind) = (Some(leg), None);
    if let Some(ruling) = envelope.context.ruling.as_mut().filter(|ruling| ruling.then == Some(Then::Hold)) {
        (ruling.then, ruling.rule, ruling.message, ruling.approvers) = (None, None, None, None);
    }
}
