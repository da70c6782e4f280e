//! Drives the step function with every kind of event in random orders, and checks each call's whole history.

use proptest::prelude::*;
use serde_json::json;

use super::known_hold::KnownHold;
use super::life::{Conclusion, Event, MAX_DEAD_HOLDS, Named, Note, Recollection, Risk, Stage};
use crate::decision::{CoreError, Decision, Verdict};

const FAILURES: [&str; 7] =
    ["not_approved", "rejected", "expired", "consumed", "not_found", "envelope_mismatch", "actor_is_approver"];
/// A named hold, then two searches and a new decision.
const MOST_SUBMISSIONS: usize = 1 + 2 * MAX_DEAD_HOLDS + 1;

fn answer(roll: u8, is_claim: bool) -> Decision {
    let failed = |why| json!({"decision": "deny", "rule": "reeflex.core/hold_validation", "reason": format!("reeflex_hold_{why}")});
    let answer = match (roll % 16, is_claim) {
        (0, _) => json!({"decision": "allow"}),
        (1, _) => json!({"decision": "deny"}),
        (2, _) => json!({"decision": "require_approval"}),
        (3, _) | (4.., false) => json!({"decision": "require_approval", "hold_id": "own"}),
        (kind @ 4..=10, true) => failed(FAILURES[usize::from(kind - 4)]),
        (_, true) => failed("consumed"),
    };
    serde_json::from_value(answer).unwrap()
}

fn hold(id: &str) -> KnownHold {
    KnownHold::raised_by(
        &serde_json::from_value(json!({"decision": "require_approval", "hold_id": id})).unwrap(),
        jiff::Timestamp::now(),
    )
    .unwrap()
}

/// What the outside world saw of one call.
#[derive(Default)]
struct History {
    /// The hold that each submission claimed, and core's answer.
    submissions: Vec<(Option<String>, Decision)>,
    has_refreshed: bool,
    has_queued: bool,
    knew_of_a_hold: bool,
    names_another_call: bool,
    /// Something went wrong that leaves the call without a verdict.
    has_failed: bool,
    forgotten: Vec<String>,
}

impl History {
    fn raised(&self) -> bool {
        self.submissions.iter().any(|(claimed, answer)| claimed.is_none() && answer.raised_hold().is_some())
    }

    fn submit(&mut self, claimed: Option<&str>, roll: u8) -> Event<'_> {
        self.submissions.push((claimed.map(str::to_owned), answer(roll, claimed.is_some())));
        Event::Answered(&self.submissions.last().unwrap().1)
    }

    /// Plays core, the index and the queue for one stage.
    fn answer(&mut self, stage: &Stage, risk: Risk, roll: u8) -> Event<'_> {
        assert!(!self.has_failed, "it goes on after a failure: {stage:?}");
        if roll == 255 {
            self.has_failed = true;
            return if matches!(stage, Stage::Refreshing(_)) { Event::GotTurn } else { Event::Refreshed };
        }
        if roll >= 245 {
            self.has_failed = !(matches!(stage, Stage::Queueing(_)) && self.raised());
            return Event::Failed(CoreError::Unreachable("down".into()));
        }
        match stage {
            Stage::FetchingNamed { id } => Event::Fetched(match roll % 4 {
                0 => Named::Void,
                1 => Named::Unknown,
                kind => {
                    self.names_another_call = kind == 2;
                    Named::Found { hold: hold(id), is_same_call: kind != 2 }
                }
            }),
            Stage::Recalling => {
                (self.knew_of_a_hold, self.names_another_call) = (roll.is_multiple_of(3), false);
                Event::Recalled(match roll % 3 {
                    0 => Recollection::Hold,
                    1 => Recollection::HeldSession,
                    _ => Recollection::Nothing,
                })
            }
            Stage::Refreshing(_) => {
                self.has_refreshed = true;
                Event::Refreshed
            }
            Stage::Queueing(_) => {
                self.has_queued = true;
                Event::GotTurn
            }
            Stage::Choosing(search) => Event::Chose(match roll % 8 {
                0 | 1 => None,
                2 => search.raised.as_deref().map(hold),
                _ => Some(hold(&format!("other-{}", self.submissions.len()))),
            }),
            Stage::ClaimingUnknown { id } => self.submit(Some(id), roll),
            Stage::ClaimingNamed { hold, .. } | Stage::Claiming(_, hold) => {
                assert_ne!(hold.id, "own", "it claims the hold that it has just raised");
                self.submit(Some(&hold.id), roll)
            }
            Stage::Deciding => {
                assert!(self.has_refreshed || risk != Risk::Grave && !self.knew_of_a_hold, "it did not look first");
                assert!(self.has_queued || risk == Risk::Read, "identical changes could each raise a hold");
                self.submit(None, roll)
            }
            Stage::Ended(_) => unreachable!(),
        }
    }

    fn check(&self, conclusion: &Conclusion) {
        assert_eq!(matches!(conclusion, Conclusion::CoreFailed(_)), self.has_failed);
        assert!(self.submissions.len() <= MOST_SUBMISSIONS);
        assert!(self.submissions.iter().filter(|(claimed, _)| claimed.is_none()).count() <= 1, "charged twice");
        for (place, (claimed, answer)) in self.submissions.iter().enumerate() {
            let is_forgotten = claimed.as_ref().is_some_and(|id| self.forgotten.contains(id));
            let is_final =
                answer.verdict == Verdict::Allow || matches!(answer.hold_failure(), Some("rejected" | "not_approved"));
            assert!(!is_final || place + 1 == self.submissions.len() && !is_forgotten, "it went round {answer:?}");
        }
        let last = self.submissions.last();
        let last_claim =
            |id: &str| last.filter(|(claimed, _)| claimed.as_deref() == Some(id)).map(|(_, answer)| answer);
        let fate = |id: &str| last_claim(id).and_then(Decision::hold_failure).filter(|_| !self.names_another_call);
        match conclusion {
            Conclusion::Approved(hold) => assert_eq!(last_claim(&hold.id).unwrap().verdict, Verdict::Allow),
            Conclusion::StillHeld(hold) => assert_eq!(fate(&hold.id), Some("not_approved")),
            Conclusion::Rejected { id } => assert_eq!(fate(id), Some("rejected")),
            Conclusion::AsAnswered => assert!(last.is_some()),
            Conclusion::AsRaised => assert!(self.raised()),
            Conclusion::BadHold { .. } => assert!(self.names_another_call),
            Conclusion::CoreFailed(_) => {}
        }
        let was_allowed = last.is_some_and(|(_, answer)| answer.verdict == Verdict::Allow);
        assert!(
            !was_allowed || matches!(conclusion, Conclusion::Approved(_) | Conclusion::AsAnswered),
            "an allow was lost"
        );
    }
}

fn live(risk: Risk, named: Option<&str>, mut roll: impl FnMut(&Stage) -> u8) -> (History, Conclusion) {
    let (mut stage, mut history) = (Stage::first(named.map(str::to_owned)), History::default());
    for _ in 0..4 * MOST_SUBMISSIONS {
        if let Stage::Ended(conclusion) = stage {
            history.check(&conclusion);
            return (history, conclusion);
        }
        let event = history.answer(&stage, risk, roll(&stage));
        let note;
        (stage, note) = stage.step(risk, event);
        if let Some(Note::Dead(id)) = note {
            history.forgotten.push(id);
        }
    }
    panic!("it never ends");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, ..crate::seeded_properties() })]

    #[test]
    fn no_order_of_events_breaks_an_invariant(
        risk in prop::sample::select(&[Risk::Read, Risk::Change, Risk::Grave]),
        named in prop::option::weighted(0.3, Just("named")),
        rolls in prop::array::uniform32(any::<u8>()),
    ) {
        let mut rolls = rolls.into_iter().cycle();
        live(risk, named, |_| rolls.next().unwrap());
    }
}

#[test]
fn a_call_with_no_end_of_dead_holds_is_decided_afresh_and_keeps_its_own_hold() {
    // This roll always finds one more hold, which is consumed, and has a new call held.
    let (history, conclusion) = live(Risk::Change, None, |_| 15);
    assert!(matches!(conclusion, Conclusion::AsRaised), "{conclusion:?}");
    assert_eq!(history.forgotten.len(), 2 * MAX_DEAD_HOLDS);
}

#[test]
fn an_ordinary_read_waits_only_for_its_decision() {
    let (history, _) = live(Risk::Read, None, |stage| if matches!(stage, Stage::Recalling) { 2 } else { 0 });
    assert_eq!((history.submissions.len(), history.has_refreshed, history.has_queued), (1, false, false));
}
