//! Asks an upstream about its tasks.

use std::sync::Arc;
use std::time::Duration;

use super::Upstream;
use crate::back::connection::exchange::ExchangeOptions;
use crate::hook::TaskView;
use crate::model::{Client, Failure};
use crate::wire::{Fields, Key};

/// All that may be asked about a task without a decision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TaskRequest {
    Get,
    Result,
    Cancel,
}

impl Upstream {
    /// `id` is its own id for the task.
    pub(crate) async fn ask_about_task(
        &self,
        request: TaskRequest,
        id: &str,
        view: &Arc<TaskView>,
        client: &Arc<Client>,
        limit: Duration,
    ) -> Result<Fields, Failure> {
        let method = match request {
            TaskRequest::Get => "tasks/get",
            TaskRequest::Result => "tasks/result",
            TaskRequest::Cancel => "tasks/cancel",
        };
        let options = &ExchangeOptions {
            client: Some(client.clone()),
            mask: view.mask,
            task_view: Some(view.clone()),
            awaited_task: (request == TaskRequest::Result).then(|| id.to_owned()),
            ..ExchangeOptions::default()
        };
        self.in_session(|connection| async move {
            connection.exchange(method, Fields::new().with(Key::TaskId, id), options.clone(), limit).await
        })
        .await
    }
}
