//! One request to an upstream, from the moment it is made until nobody waits for its answer.
//!
//! The params are taken out once: by the transport, just as it starts to send them, or by the caller as it gives up.
//! So it is always known whether the request may have run.

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use crate::back::stops::brake::Ticket;
use crate::back::transport::Fault;
use crate::hook::TaskView;
use crate::model::{Client, Failure, Mask};
use crate::support::limits;
use crate::wire::{Fields, Json, Key};

/// The time-out while a person may be answering the upstream's question.
const ASKING_TIMEOUT: Duration = Duration::from_secs(600);
/// A timer that fires this late shows that the process was not running, as when the machine sleeps.
const OVERSLEPT: Duration = Duration::from_millis(100);
/// How long the upstream then gets, so that an answer which is already waiting is read.
const WAKING_GRACE: Duration = Duration::from_secs(1);

/// All that a request takes, beside its method and params.
#[derive(Clone, Default)]
pub(in crate::back) struct ExchangeOptions {
    /// Whose request it is. `None` for one of our own.
    pub client: Option<Arc<Client>>,
    pub mask: Option<Mask>,
    pub changes_something: bool,
    /// Takes the place of the client's own.
    pub traceparent: Option<String>,
    /// Takes the place of the client's own members of `_meta`.
    pub approved_meta: Option<Json>,
    /// For a modern upstream over HTTP.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// Present if the request may make a task, or is about one.
    pub task_view: Option<Arc<TaskView>>,
    /// The upstream's id for the task whose result it waits for.
    pub awaited_task: Option<String>,
    /// Present for a stop, and for a change that a stop could cancel. The transport must ask it before it writes.
    pub ticket: Option<Ticket>,
}

pub(in crate::back) struct Exchange {
    pub options: ExchangeOptions,
    pub is_a_task: bool,
    state: Mutex<State>,
    settled: Notify,
    ended: Notify,
}

struct State {
    stage: Stage,
    breakdown: Option<Breakdown>,
    /// The time-out counts from here.
    heard_at: Instant,
    /// The upstream's questions that the client has yet to answer.
    open_questions: usize,
}

enum Stage {
    Unsent(Fields),
    Sent,
    /// Some output looked like its answer, but could not be read. A readable one may follow.
    Suspect,
    Answered(Result<Fields, Failure>),
    Ended,
}

/// Why no answer can come any more.
#[derive(Clone)]
pub(in crate::back) enum Breakdown {
    /// The connection, or the request's own stream, has closed.
    Closed,
    Fault(Fault),
}

/// How far a request had got when its caller stopped waiting.
pub(super) enum Reached {
    NotSent,
    Sent,
    Answer(Result<Fields, Failure>),
}

impl Exchange {
    pub(super) fn new(options: ExchangeOptions, params: Fields) -> Arc<Self> {
        Self::at(Stage::Unsent(params), options)
    }

    /// Stands for a request that has been answered with a task.
    pub(in crate::back) fn going_on(options: ExchangeOptions) -> Arc<Self> {
        Self::at(Stage::Sent, options)
    }

    fn at(stage: Stage, options: ExchangeOptions) -> Arc<Self> {
        let is_a_task = matches!(stage, Stage::Sent);
        let state = State { stage, breakdown: None, heard_at: Instant::now(), open_questions: 0 };
        Arc::new(Self { options, is_a_task, state: Mutex::new(state), settled: Notify::new(), ended: Notify::new() })
    }

    /// Returns if a stop comes before the transport has taken it up.
    pub(super) async fn overtaken(&self) {
        Ticket::overtaken(self.options.ticket.as_ref()).await;
        if !matches!(self.state.lock().stage, Stage::Unsent(_)) {
            std::future::pending().await
        }
    }

    /// Whether its params still wait, and take a share of the budget.
    pub(in crate::back) fn is_large(&self) -> bool {
        self.read_unsent(|params| Some(params.len())) > Some(limits::SMALL_MESSAGE_BYTES)
    }

    /// Looks at its params, if they still wait.
    pub(in crate::back) fn read_unsent<T>(&self, read: impl FnOnce(&Fields) -> Option<T>) -> Option<T> {
        if let Stage::Unsent(params) = &self.state.lock().stage { read(params) } else { None }
    }

    /// `None` if the caller has given up.
    pub(in crate::back) fn take_params(&self) -> Option<Fields> {
        let stage = &mut self.state.lock().stage;
        let Stage::Unsent(params) = stage else { return None };
        let params = std::mem::take(params);
        *stage = Stage::Sent;
        Some(params)
    }

    pub(in crate::back) fn awaits_answer(&self) -> bool {
        matches!(self.state.lock().stage, Stage::Sent | Stage::Suspect)
    }

    /// Returns whether this is news.
    pub(in crate::back) fn suspect(&self) -> bool {
        let stage = &mut self.state.lock().stage;
        matches!(stage, Stage::Sent).then(|| *stage = Stage::Suspect).is_some()
    }

    /// The first answer stands.
    pub(in crate::back) fn answer(&self, answer: Result<Fields, Failure>) {
        let stage = &mut self.state.lock().stage;
        if matches!(stage, Stage::Sent | Stage::Suspect) {
            *stage = Stage::Answered(answer);
            self.settled.notify_one();
        }
    }

    /// The first reason stands.
    pub(in crate::back) fn break_off(&self, breakdown: Breakdown) {
        self.state.lock().breakdown.get_or_insert(breakdown);
        self.settled.notify_one();
    }

    pub(super) fn breakdown(&self) -> Option<Breakdown> {
        self.state.lock().breakdown.clone()
    }

    /// Returns when it has its answer, or has been broken off. Only its caller may wait for this.
    pub(super) async fn settled(&self) {
        self.settled.notified().await;
    }

    /// After this, it is neither sent nor answered. `None` if it had ended before.
    pub(super) fn end(&self) -> Option<Reached> {
        let stage = std::mem::replace(&mut self.state.lock().stage, Stage::Ended);
        self.ended.notify_one();
        match stage {
            Stage::Unsent(_) => Some(Reached::NotSent),
            Stage::Sent | Stage::Suspect => Some(Reached::Sent),
            Stage::Answered(answer) => Some(Reached::Answer(answer)),
            Stage::Ended => None,
        }
    }

    /// Returns when its caller has stopped waiting. Only the transport may wait for this.
    pub(in crate::back) async fn ended(&self) {
        self.ended.notified().await;
    }

    /// Passes the upstream's progress on under the client's own token, and starts the time-out again.
    pub(in crate::back) async fn report_progress(&self, params: Fields) {
        self.state.lock().heard_at = Instant::now();
        if let Some(client) = self.options.client.as_ref().filter(|_| self.awaits_answer())
            && client.meta.has(Key::MetaProgressToken)
        {
            client.report_progress(self.for_client(params).await);
        }
    }

    /// The params of a notification or a question that it has caused, as its client may see them.
    pub(in crate::back) async fn for_client(&self, params: Fields) -> Fields {
        let task = params.related_task().or_else(|| params.text(Key::TaskId)).map(String::from);
        match (task, &self.options.task_view) {
            (Some(task), Some(view)) => view.message(&task, params).await,
            _ => Mask::over(self.options.mask, params).await,
        }
    }

    pub(super) fn question_opened(&self) {
        let mut state = self.state.lock();
        (state.open_questions, state.heard_at) = (state.open_questions + 1, Instant::now());
    }

    pub(super) fn question_closed(&self) {
        let mut state = self.state.lock();
        (state.open_questions, state.heard_at) = (state.open_questions - 1, Instant::now());
    }

    /// Returns when the upstream has been silent for `limit`.
    ///
    /// While the client is behind with its reading, we may have stopped reading too. That is not the upstream's delay.
    pub(super) async fn timed_out(&self, limit: Duration) {
        let mut deadline = Instant::now() + limit;
        loop {
            sleep_until(deadline).await;
            if deadline.elapsed() > OVERSLEPT {
                sleep_until(Instant::now() + WAKING_GRACE).await;
            }
            let last_behind = self.options.client.as_ref().and_then(|client| client.outbox.last_behind());
            let (state, now) = (self.state.lock(), Instant::now());
            let allowed = if state.open_questions > 0 { limit.max(ASKING_TIMEOUT) } else { limit };
            let due = state.heard_at.max(last_behind.unwrap_or(state.heard_at)) + allowed;
            if due <= now {
                return;
            }
            // A question may be answered meanwhile, which brings the deadline forward.
            deadline = due.min(now + limit);
        }
    }
}
