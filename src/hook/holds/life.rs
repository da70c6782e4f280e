//! The life of a hold in the gateway, as one call meets it: named, looked for, claimed or newly raised.
//!
//! A [`Stage`] says what the call is waiting for, and an [`Event`] is what came of the wait. [`Stage::step`] is pure.
//! The only conclusions that run a call follow straight from an allow by core.
//!
//! ```text
//! FetchingNamed ─▶ ClaimingNamed, or ClaimingUnknown ─▶ Ended
//!     │ the named hold is void
//!     ▼
//! Recalling ─▶ Refreshing ─▶ Queueing ─▶ Choosing ⇄ Claiming ─▶ Ended
//!     │            ▲                         │ no hold
//!     │            │ held, and not grave     ▼
//!     │            └──────────────────── Deciding ─▶ Ended
//!     └─ an ordinary read ───────────────────▲
//! ```

use super::known_hold::KnownHold;
use crate::decision::{CoreError, Decision, Verdict};

/// How many dead holds one call tries before it is decided afresh.
pub(super) const MAX_DEAD_HOLDS: usize = 8;
/// Core's words for a hold that will never cover the call.
const DEAD_HOLD: [&str; 6] =
    ["expired", "consumed", "already_consumed", "not_found", "envelope_mismatch", "actor_mismatch"];
const MAX_HOLD_ID_BYTES: usize = 256;

/// How likely a call is to be held, which decides how hard we look for a hold before core is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Risk {
    Read,
    Change,
    /// A rule holds it, or it is irreversible and broad, which the base policy holds in production.
    Grave,
}

#[derive(Debug)]
pub(super) enum Stage {
    /// For core to show the hold that the caller named.
    FetchingNamed {
        id: String,
    },
    /// For core's answer to the call as a retry of the named hold.
    ClaimingNamed {
        hold: KnownHold,
        is_same_call: bool,
    },
    /// The same, for a hold that neither core nor the index shows.
    ClaimingUnknown {
        id: String,
    },
    /// For what this process already knows of the call.
    Recalling,
    /// For the index to catch up with core.
    Refreshing(Search),
    /// For its turn. Identical calls go one at a time, so that they raise one hold.
    Queueing(Search),
    /// For the index's best hold.
    Choosing(Search),
    /// For core's answer to the call as a retry of this hold.
    Claiming(Search, KnownHold),
    /// For core's answer to the call as a new one.
    Deciding,
    Ended(Conclusion),
}

/// How far the search for a hold that covers the call has come.
#[derive(Debug, Default)]
pub(super) struct Search {
    /// Holds that core has said will never cover it, and outdated ones that are still pending.
    pub dead: Vec<String>,
    /// The hold that it has just raised. The search is then for a better one, which another replica raised.
    pub raised: Option<String>,
}

#[derive(Debug)]
pub(super) enum Event<'a> {
    Fetched(Named),
    Recalled(Recollection),
    Refreshed,
    GotTurn,
    Chose(Option<KnownHold>),
    Answered(&'a Decision),
    /// Core gave no usable answer, or the wait for a turn timed out.
    Failed(CoreError),
}

#[derive(Debug)]
pub(super) enum Named {
    Found {
        hold: KnownHold,
        is_same_call: bool,
    },
    /// As good as none: expired, or raised in observe mode.
    Void,
    Unknown,
}

#[derive(Debug)]
pub(super) enum Recollection {
    /// The index has a live hold for the call.
    Hold,
    /// The session's last new call was held, as happens once a budget is spent.
    HeldSession,
    Nothing,
}

#[derive(Debug)]
pub(super) enum Conclusion {
    /// Core's last answer stands.
    AsAnswered,
    /// The answer that raised the call's own hold stands, whatever was tried since.
    AsRaised,
    Approved(KnownHold),
    StillHeld(KnownHold),
    Rejected {
        id: String,
    },
    BadHold {
        problem: &'static str,
        id: String,
    },
    CoreFailed(CoreError),
}

/// What a step has learnt, for later calls.
#[derive(Debug)]
pub(super) enum Note {
    /// Whether the session's next calls are likely to be held, whatever their risk.
    SessionHeld(bool),
    /// This hold will never cover the call.
    Dead(String),
    /// The agent is given this hold's id.
    Told(String),
}

type Step = (Stage, Option<Note>);

impl Stage {
    pub(super) fn first(named_hold: Option<String>) -> Self {
        match named_hold {
            None => Self::Recalling,
            Some(id) if id.len() > MAX_HOLD_ID_BYTES => Self::Ended(Conclusion::BadHold { problem: "not_found", id }),
            Some(id) => Self::FetchingNamed { id },
        }
    }

    pub(super) fn step(self, risk: Risk, event: Event<'_>) -> Step {
        let next = match (self, event) {
            (Self::FetchingNamed { id }, Event::Fetched(named)) => match named {
                Named::Found { hold, is_same_call } => Self::ClaimingNamed { hold, is_same_call },
                Named::Void => Self::Recalling,
                Named::Unknown => Self::ClaimingUnknown { id },
            },
            (Self::ClaimingNamed { hold, is_same_call }, Event::Answered(answer)) => match answer.hold_failure() {
                Some("expired") => Self::Recalling,
                // Core looks at a hold's status first, and would give another call this one's fate.
                Some("not_approved" | "rejected" | "consumed") if !is_same_call => {
                    Self::Ended(Conclusion::BadHold { problem: "envelope_mismatch", id: hold.id })
                }
                _ => return after_claim(hold, answer),
            },
            (Self::ClaimingUnknown { .. }, Event::Answered(_)) => Self::Ended(Conclusion::AsAnswered),

            (Self::Recalling, Event::Recalled(known)) => match (risk, known) {
                (Risk::Grave, _) | (_, Recollection::Hold) => Self::Refreshing(Search::default()),
                (Risk::Change, _) | (_, Recollection::HeldSession) => Self::Queueing(Search::default()),
                (Risk::Read, Recollection::Nothing) => Self::Deciding,
            },
            (Self::Refreshing(search), Event::Refreshed) if search.dead.is_empty() => Self::Queueing(search),
            (Self::Refreshing(search), Event::Refreshed) | (Self::Queueing(search), Event::GotTurn) => {
                Self::Choosing(search)
            }
            // The call has a hold by now, and the agent must hear of it.
            (Self::Queueing(search), Event::Failed(_)) if search.raised.is_some() => Self::Choosing(search),
            (Self::Choosing(search), Event::Chose(best)) => match (best, &search.raised) {
                (Some(hold), raised) if raised.as_ref() != Some(&hold.id) && search.dead.len() < MAX_DEAD_HOLDS => {
                    Self::Claiming(search, hold)
                }
                (_, Some(_)) => return (Self::Ended(Conclusion::AsRaised), search.raised.map(Note::Told)),
                (_, None) => Self::Deciding,
            },
            (Self::Claiming(mut search, hold), Event::Answered(answer))
                if hold.is_outdated && answer.hold_failure() == Some("not_approved") =>
            {
                search.dead.push(hold.id);
                Self::Choosing(search)
            }
            (Self::Claiming(search, hold), Event::Answered(answer)) => {
                let is_dead = answer.hold_failure().is_some_and(|failure| DEAD_HOLD.contains(&failure));
                return if is_dead { after_dead_hold(search, hold.id) } else { after_claim(hold, answer) };
            }
            (Self::Deciding, Event::Answered(answer)) => return after_new_decision(risk, answer),

            (_, Event::Failed(error)) => Self::Ended(Conclusion::CoreFailed(error)),
            _ => Self::Ended(Conclusion::CoreFailed(CoreError::Malformed("an answer came out of turn".into()))),
        };
        (next, None)
    }
}

fn after_claim(hold: KnownHold, answer: &Decision) -> Step {
    let (conclusion, note) = match answer.hold_failure() {
        Some("not_approved") => {
            let told = Note::Told(hold.id.clone());
            (Conclusion::StillHeld(hold), Some(told))
        }
        // The bundled core names the call's rejection, which may be another hold than the claimed one.
        Some("rejected") => (Conclusion::Rejected { id: answer.hold_id.clone().unwrap_or(hold.id) }, None),
        _ if answer.verdict == Verdict::Allow => (Conclusion::Approved(hold), None),
        _ => (Conclusion::AsAnswered, None),
    };
    (Stage::Ended(conclusion), note)
}

fn after_dead_hold(mut search: Search, id: String) -> Step {
    search.dead.push(id.clone());
    // Whoever spent the first may have raised the next hold already.
    let next = if search.dead.len() == 1 { Stage::Refreshing(search) } else { Stage::Choosing(search) };
    (next, Some(Note::Dead(id)))
}

fn after_new_decision(risk: Risk, answer: &Decision) -> Step {
    if let (Some("rejected"), Some(id)) = (answer.hold_failure(), &answer.hold_id) {
        return (Stage::Ended(Conclusion::Rejected { id: id.clone() }), None);
    }
    let is_surprise = answer.verdict == Verdict::RequireApproval && risk != Risk::Grave;
    let next = match answer.raised_hold() {
        // Only now is it clear that another replica may have held the same call.
        Some(id) if is_surprise => Stage::Refreshing(Search { dead: Vec::new(), raised: Some(id.to_owned()) }),
        _ => Stage::Ended(Conclusion::AsAnswered),
    };
    (next, Some(Note::SessionHeld(is_surprise)))
}
