//! What a person changes: a hold, a grant, a budget or the freeze.
//!
//! A 4xx answer means that nothing was changed. A 502 means that nobody can tell yet.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use futures::future::join_all;
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::board::Board;
use super::card::Card;
use super::deciders::{Deciders, Visitor};
use super::failure::{Failure, describe};
use super::freeze::{CoreFreeze, FreezeView};
use super::scene::{Look, Source};
use crate::approver::errors::{explain, explain_to_a_member};
use crate::approver::resolving::send;
use crate::approver::{PersonsDecision, scan};
use crate::decision::decider::user_name;
use crate::decision::{Core, CoreError, GrantTerm, HoldStatus, Principal, Resolution};
use crate::local_core::is_actor;
use crate::support::error::Error;
use crate::support::text::escape;

#[derive(Deserialize)]
pub(super) struct HoldDecision {
    id: String,
    decision: Resolution,
    reason: Option<String>,
    grant: Option<GrantTerm>,
    core: Option<String>,
}

pub(super) async fn resolve(
    State(board): State<Arc<Board>>,
    Extension(visitor): Extension<Visitor>,
    Json(choice): Json<HoldDecision>,
) -> Result<Json<Card>, Failure> {
    let HoldDecision { id, decision, reason, grant, core } = choice;
    let scene = board.scene(Look::Quick).await;
    let source = match (core, scene.sources.as_slice()) {
        (Some(key), _) => scene.source(&key)?,
        (None, [only]) => only,
        (None, _) => scene.find(&id, None).await.map_err(|(_, why)| (StatusCode::CONFLICT, why))?.0,
    };
    let (by, core) = decider(source, &visitor)?;
    let sent = send(&*core, &id, PersonsDecision { resolution: decision, grant, by, reason }).await;
    board.mark_stale();
    let hold = sent.map_err(|error| refused(&error))?.map_err(|cause| failed(cause, source))?;
    let deed = match decision {
        Resolution::Approve => "approved",
        Resolution::Reject => "rejected",
        Resolution::Withdraw => "withdrew the decision on",
    };
    log(&visitor, &format!("{deed} hold {id}"));
    Ok(Json(Card::of(&hold, source)))
}

#[derive(Deserialize)]
pub(super) struct Revocation {
    core: String,
    id: String,
}

pub(super) async fn revoke(
    State(board): State<Arc<Board>>,
    Extension(visitor): Extension<Visitor>,
    Json(wish): Json<Revocation>,
) -> Result<Json<Value>, Failure> {
    let scene = board.scene(Look::Quick).await;
    let source = scene.source(&wish.core)?;
    let revoked = decider(source, &visitor)?.1.revoke(&wish.id).await;
    board.mark_stale();
    let id = revoked.map_err(|cause| failed(cause, source))?.id;
    log(&visitor, &format!("revoked grant {id}"));
    Ok(Json(json!({ "id": id })))
}

#[derive(Deserialize)]
pub(super) struct MoreBudget {
    core: String,
    session: String,
    budget: String,
}

pub(super) async fn extend(
    State(board): State<Arc<Board>>,
    Extension(visitor): Extension<Visitor>,
    Json(wish): Json<MoreBudget>,
) -> Result<Json<Value>, Failure> {
    let scene = board.scene(Look::Quick).await;
    let remote = || refused(&Error::new("a budget can be extended only on the bundled core, on its own machine"));
    let source = scene.source(&wish.core)?;
    let controls = source.controls.as_ref().ok_or_else(remote)?;
    if let Visitor::SignedIn(member) = &visitor {
        check_is_anothers(source, &wish.session, &member.name).await.map_err(|error| refused(&error))?;
    }
    let extended = controls.extend(wish.session.clone(), wish.budget.clone()).await;
    board.mark_stale();
    extended.map_err(|cause| failed(cause, source))?;
    log(&visitor, &format!("extended the {} budget of {}", wish.budget, wish.session));
    Ok(Json(json!({ "budget": wish.budget })))
}

/// More budget lets held calls run, which nobody may do for their own. Only a hold says whose a session is.
async fn check_is_anothers(source: &Source, session: &str, name: &str) -> Result<(), Error> {
    let (person, mut has_hold, mut is_own) = (Principal { kind: "human".into(), id: name.into() }, false, false);
    scan(&*source.core, Some(HoldStatus::Pending), None, |hold| {
        if hold.envelope["agent"]["session_id"] == session {
            (has_hold, is_own) = (true, is_own || is_actor(&person, &hold.envelope));
        }
    })
    .await?;
    match (has_hold, is_own) {
        (_, true) => Err(Error::new("this is your own budget, so another approver must extend it")),
        (false, _) => Err(Error::new("a team's console extends a budget only while it holds a call")),
        (true, false) => Ok(()),
    }
}

#[derive(Deserialize)]
pub(super) struct Freezing {
    frozen: bool,
}

pub(super) async fn freeze(
    State(board): State<Arc<Board>>,
    Extension(visitor): Extension<Visitor>,
    Json(wish): Json<Freezing>,
) -> Result<Json<FreezeView>, Failure> {
    let scene = board.scene(Look::Thorough).await;
    let mut changes = Vec::new();
    for source in &scene.sources {
        let Some(controls) = &source.controls else { continue };
        let by = wish.frozen.then(|| source.deciders.name_of(&visitor).unwrap_or_else(|_| user_name()));
        changes.push(async move {
            controls.set_freeze(by).await?;
            controls.freeze().await.map(CoreFreeze::from)
        });
    }
    if changes.is_empty() {
        let message = format!(
            "Nothing was changed: only the bundled core can be frozen from here, and your gateways use {}. \
             Restart reeflex-core with REEFLEX_FREEZE=true, or run `reeflex-mcp freeze on` where the core runs.",
            scene.core_names()
        );
        return Err((StatusCode::CONFLICT, message));
    }
    // One folder that fails must not leave the others running.
    let freezes = join_all(changes).await.into_iter().collect::<Result<Vec<_>, _>>();
    board.mark_stale();
    let partly = |cause| Error::new(format!("cannot change the freeze everywhere: {cause}"));
    let freezes = freezes.map_err(|cause| (StatusCode::BAD_GATEWAY, describe(&partly(cause))))?;
    log(&visitor, if wish.frozen { "began the freeze" } else { "ended the freeze" });
    Ok(Json(FreezeView::of(freezes, &scene)))
}

/// The name to decide in, and the way to core that proves it.
fn decider(source: &Source, visitor: &Visitor) -> Result<(String, Arc<dyn Core>), Failure> {
    let name = source.deciders.name_of(visitor).map_err(|error| refused(&error))?;
    let core = source.deciders.core_for(&name, &source.core).map_err(|error| refused(&error))?;
    Ok((name, core))
}

/// Core keeps no name for a revoked grant, an extended budget or an ended freeze.
fn log(visitor: &Visitor, deed: &str) {
    if let Visitor::SignedIn(member) = visitor {
        tracing::info!("{} {}", escape(&member.name), escape(deed));
    }
}

fn refused(error: &Error) -> Failure {
    (StatusCode::CONFLICT, describe(error))
}

/// Core may have acted before its reply was lost, or before a proxy gave up on it.
fn failed(cause: CoreError, source: &Source) -> Failure {
    let explain = if matches!(source.deciders, Deciders::Owner(_)) { explain } else { explain_to_a_member };
    match cause {
        CoreError::Refused { status: 400..500, .. } => refused(&explain(cause, source.deciders.variable())),
        _ => (StatusCode::BAD_GATEWAY, describe(&Error::new(format!("core gave no usable answer: {cause}")))),
    }
}
