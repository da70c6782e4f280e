//! The approver's web page, and the routes behind it.
//!
//! The command that serves it supplies a `Scout`, which finds the cores to work on: together they are the `scene`. A
//! `reader` polls each core, and the `board` joins what they read into one view, which the page waits for. `actions`
//! has the routes that change something. `access` guards a person's own console, and `team/` a shared one.

mod access;
mod actions;
mod argument;
mod assets;
mod board;
mod card;
mod deciders;
mod failure;
mod freeze;
mod history;
mod reader;
mod scene;
mod team;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Query, State};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use self::board::Board;
use self::card::Card;
pub(crate) use self::deciders::Deciders;
use self::deciders::Visitor;
use self::failure::{Failure, describe};
#[cfg(feature = "local-core")]
pub(crate) use self::scene::Controls;
pub(crate) use self::scene::{Look, Scene, Scout, Source};
use crate::config::TeamConsoleConfig;
use crate::oauth::OidcClient;
use crate::support::secret::Secret;
use crate::support::text::escape;

/// The page waits on a request instead of a timer, because browsers slow the timers of hidden tabs.
const LONGEST_WAIT_SECONDS: u64 = 25;

/// A person's own console, for whoever has `token`.
pub(crate) fn router(scout: impl Scout, scene: Scene, token: Secret) -> Router {
    access::guard(api(scout, scene), token)
}

/// A team's console, for the approvers who sign in at `provider`.
pub(crate) fn team_router(scout: impl Scout, scene: Scene, config: &TeamConsoleConfig, provider: OidcClient) -> Router {
    team::guard(api(scout, scene), config, provider)
}

fn api(scout: impl Scout, scene: Scene) -> Router {
    Router::new()
        .route("/api/board", get(next_view))
        .route("/api/history", get(history::page))
        .route("/api/holds/{id}", get(hold))
        .route("/api/resolve", post(actions::resolve))
        .route("/api/revoke", post(actions::revoke))
        .route("/api/extend", post(actions::extend))
        .route("/api/freeze", post(actions::freeze))
        .with_state(Arc::new(Board::new(Box::new(scout), scene)))
}

#[derive(Deserialize)]
struct BoardQuery {
    version: Option<String>,
    /// Seconds after which an unchanged board is sent, as a sign of life.
    wait: Option<u64>,
}

/// Answers once the board differs from the version that the page has.
async fn next_view(
    State(board): State<Arc<Board>>,
    Extension(visitor): Extension<Visitor>,
    Query(query): Query<BoardQuery>,
) -> Json<Value> {
    let deadline = Instant::now() + Duration::from_secs(query.wait.unwrap_or(u64::MAX).min(LONGEST_WAIT_SECONDS));
    loop {
        let scene = board.scene(Look::Quick).await;
        let view = board.view(&scene).await;
        if query.version.as_ref() != Some(&view.version) || Instant::now() >= deadline {
            let clocks = BTreeMap::from_iter(scene.sources.iter().map(|source| (&source.key, source.core.now())));
            let obstacle = |source: &Source| source.deciders.name_of(&visitor).err().as_ref().map(describe);
            let obstacles = BTreeMap::from_iter(scene.sources.iter().map(|source| (&source.key, obstacle(source))));
            let (approver, form_token) = match &visitor {
                Visitor::Owner => (scene.owner(), None),
                Visitor::SignedIn(member) => (escape(&member.name).into_owned(), Some(member.form_token.expose())),
            };
            return Json(json!({
                "core": scene.core_names(),
                "approver": approver,
                "form_token": form_token,
                "cannot_decide": obstacles,
                "clocks": clocks,
                "board": view,
            }));
        }
        board.wait_for_news(&scene, deadline).await;
    }
}

#[derive(Deserialize)]
struct HoldQuery {
    core: Option<String>,
}

async fn hold(
    State(board): State<Arc<Board>>,
    Path(id): Path<String>,
    Query(query): Query<HoldQuery>,
) -> Result<Json<Card>, Failure> {
    let scene = board.scene(Look::Quick).await;
    let (source, hold) = scene.find(&id, query.core.as_deref()).await?;
    Ok(Json(Card::of(&hold, source)))
}
