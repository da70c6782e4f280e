//! The thread that owns the database, so that no lock, disk or policy stalls the async runtime.
//!
//! Jobs that wait together share one transaction, and nobody is answered before it commits.

use std::any::Any;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::refusal::Refusal;
use crate::support::error::{Context, Result};

/// How long a transaction goes on taking jobs, and so about how long other processes wait for it.
const BATCH_TIME: Duration = Duration::from_millis(2);
const ANSWER_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// Survives the death of the process.
    Write,
    /// Survives a power cut too.
    Flushed,
}

type Answer = Box<dyn Any + Send>;
type Work = Box<dyn FnOnce(&Connection) -> rusqlite::Result<Answer> + Send>;

struct Job {
    access: Access,
    work: Work,
    reply: oneshot::Sender<Result<Answer, Refusal>>,
}

pub(super) struct Worker(Sender<Job>);

impl Worker {
    /// The thread ends when the worker is dropped.
    pub(super) fn start(database: Connection) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        // Rego is evaluated by recursion, so it gets the stack of a main thread.
        let thread = std::thread::Builder::new().name("bundled-core".into()).stack_size(8 << 20);
        thread.spawn(move || serve(&database, &queue)).context("cannot start the bundled core")?;
        Ok(Self(jobs))
    }

    pub(super) async fn run<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let stopped = || Refusal::database("its thread has stopped");
        let (reply, answer) = oneshot::channel();
        let work: Work = Box::new(move |database| Ok(Box::new(work(database)?)));
        self.0.send(Job { access, work, reply }).map_err(|_| stopped())?;
        let answer = tokio::time::timeout(ANSWER_TIME, answer).await;
        let answer = answer.map_err(|_| Refusal::database(format_args!("it was busy for {ANSWER_TIME:?}")))?;
        answer.map_err(|_| stopped())??.downcast().map(|answer| *answer).map_err(|_| stopped())
    }
}

fn serve(database: &Connection, queue: &Receiver<Job>) {
    let mut held_over = None;
    while let Some(first) = held_over.take().or_else(|| queue.recv().ok()) {
        if !first.reply.is_closed() {
            held_over = run_batch(database, first, queue);
        }
    }
}

/// Returns a job that was taken from the queue but belongs in the next transaction.
fn run_batch(database: &Connection, first: Job, queue: &Receiver<Job>) -> Option<Job> {
    let access = first.access;
    let mut outcome = begin(database, access);
    let started = Instant::now();
    let (mut answers, mut next) = (Vec::new(), Some(first));
    while let Some(Job { work, reply, .. }) = next.take_if(|job| job.access == access) {
        // A caller that has given up must not spend an approval.
        if !reply.is_closed() {
            let mut answer: Answer = Box::new(());
            outcome = outcome.and_then(|()| work(database)).map(|done| answer = done);
            answers.push((reply, answer));
        }
        if outcome.is_ok() && started.elapsed() < BATCH_TIME {
            next = queue.try_recv().ok();
        }
    }
    let outcome = outcome.and_then(|()| execute(database, "COMMIT")).map_err(Refusal::database);
    if !database.is_autocommit() {
        let _ = execute(database, "ROLLBACK");
    }
    if access == Access::Flushed {
        let _ = database.execute_batch("PRAGMA synchronous = NORMAL");
    }
    for (reply, answer) in answers {
        let _ = reply.send(outcome.clone().map(|()| answer));
    }
    next
}

fn begin(database: &Connection, access: Access) -> rusqlite::Result<()> {
    if access == Access::Flushed {
        database.execute_batch("PRAGMA synchronous = FULL")?;
    }
    execute(database, if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" })
}

fn execute(database: &Connection, statement: &str) -> rusqlite::Result<()> {
    database.prepare_cached(statement)?.execute([]).map(drop)
}
