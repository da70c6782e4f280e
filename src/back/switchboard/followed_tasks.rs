//! Remembers which call made each task, so that an upstream's later messages about it reach the right client.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use tokio::time::Instant;

use crate::back::connection::exchange::{Exchange, ExchangeOptions};
use crate::wire::bridge::RequestId;
use crate::wire::{Fields, Key};

/// Past this, the oldest task is no longer followed. Its owner can still ask about it.
const MOST_FOLLOWED: usize = 256;
/// A task of which nothing has been heard for this long is taken to have ended.
const LONGEST_SILENCE: Duration = Duration::from_secs(3600);
/// Of the `_meta` that is kept with a task. It bounds the upstream's id too.
pub(in crate::back) const KEPT_BYTES: usize = 4096;

/// By their own ids, oldest first.
#[derive(Default)]
pub(super) struct FollowedTasks(IndexMap<String, Followed>);

struct Followed {
    made_by: RequestId,
    /// Takes the progress and the questions of its call.
    exchange: Arc<Exchange>,
    /// `None` once it has ended. It is still known, since the notice of that may come later.
    heard_at: Option<Instant>,
}

impl FollowedTasks {
    /// Takes the answer to the request `id`, which may begin or end a task.
    pub(super) fn note(&mut self, id: &RequestId, exchange: &Exchange, result: &Fields) {
        let ExchangeOptions { client: Some(client), awaited_task, .. } = &exchange.options else { return };
        if let Some(ended) = awaited_task.as_ref().and_then(|task| self.0.get_mut(task)) {
            ended.heard_at = None;
        } else if let Some(task) = result.created_task()
            && task.len().max(client.meta.len()) <= KEPT_BYTES
        {
            self.0.drain(..(self.0.len() + 1).saturating_sub(MOST_FOLLOWED));
            let (exchange, heard_at) = (Exchange::going_on(exchange.options.clone()), Some(Instant::now()));
            self.0.insert(task.into_owned(), Followed { made_by: id.clone(), exchange, heard_at });
        }
        self.note_state(result);
    }

    pub(super) fn note_state(&mut self, state: &Fields) {
        if let Some(task) = state.text(Key::TaskId).and_then(|id| self.0.get_mut(&*id)) {
            let has_ended = matches!(state.text(Key::Status).as_deref(), Some("completed" | "failed" | "cancelled"));
            task.heard_at = (!has_ended).then(Instant::now);
        }
    }

    pub(super) fn running(&self) -> impl Iterator<Item = &Arc<Exchange>> {
        let is_running = |task: &&Followed| task.heard_at.is_some_and(|at| at.elapsed() < LONGEST_SILENCE);
        self.0.values().filter(is_running).map(|task| &task.exchange)
    }

    pub(super) fn of_task(&self, task: &str) -> Option<&Arc<Exchange>> {
        self.0.get(task).map(|task| &task.exchange)
    }

    pub(super) fn of_request(&self, id: &RequestId) -> Option<&Arc<Exchange>> {
        self.0.values().find(|task| task.made_by == *id).map(|task| &task.exchange)
    }
}
