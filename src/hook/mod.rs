//! Governs a tool call: classifies it, asks core, obeys, and keeps the record.
//!
//! A call becomes a [`Case`] by its `assessment`. `governing` then gives it a [`Permit`], which nothing else can make, or
//! a [`Refusal`]. `finishing` takes its [`Ending`], writes the `journal` and words the `reply`.

mod assessment;
mod case;
mod ending;
mod file_resource;
mod finishing;
mod governing;
mod guards;
mod holds;
mod journal;
mod legs;
mod nonce;
mod obligations;
mod observing;
mod permit;
mod refusal;
mod reply;
mod resumption;
mod spent_approvals;
mod tasks;
mod turns;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::guards::Guards;
use self::legs::Legs;
use self::obligations::Setting;
use self::spent_approvals::SpentApprovals;

pub(crate) use assessment::{Assessment, Scene, assess};
pub(crate) use case::{Case, is_traceparent};
pub(crate) use ending::Ending;
pub(crate) use file_resource::check_resource;
pub(crate) use holds::Judge;
pub(crate) use journal::Journal;
pub(crate) use nonce::fresh_meta;
pub use obligations::ObligedCall;
#[cfg(fuzzing)]
pub use obligations::check_redaction;
pub(crate) use obligations::{Handler, Obligations};
pub(crate) use permit::{Permit, Permitted};
pub(crate) use refusal::Refusal;
pub(crate) use reply::stamp::Stamp;
pub(crate) use resumption::Resumption;
pub(crate) use tasks::{TaskKey, TaskView};

/// What lasts as long as the process, through every reload.
#[derive(Default)]
pub(crate) struct Memory {
    guards: Guards,
    legs: Legs,
    spent_approvals: SpentApprovals,
    obligations: Obligations,
    late_decisions: TaskTracker,
    /// An observed call has waited for core in vain, and no decision has come in time since.
    is_core_late: AtomicBool,
    abandoned: CancellationToken,
}

impl Memory {
    pub(crate) fn new(obligations: Obligations) -> Self {
        Self { obligations, ..Self::default() }
    }

    /// Waits for decisions that observed calls did not wait for, then records the rest without one.
    pub(crate) async fn settle(&self, patience: Duration) {
        self.late_decisions.close();
        let _ = tokio::time::timeout(patience, self.late_decisions.wait()).await;
        self.abandoned.cancel();
        self.late_decisions.wait().await;
    }
}

/// The hook as one version of the config sets it up.
pub(crate) struct Hook {
    pub judge: Judge,
    pub journal: Journal,
    pub rate_limit_per_minute: Option<NonZeroU32>,
    pub memory: Arc<Memory>,
    pub task_key: TaskKey,
}

impl Hook {
    fn setting(&self) -> Setting<'_> {
        Setting { journal: &self.journal, rate_limit_per_minute: self.rate_limit_per_minute }
    }
}
