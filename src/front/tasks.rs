//! A client's requests about a task. Only its owner gets through, and only an update needs a decision.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use crate::back::{Member, TaskRequest};
use crate::gateway;
use crate::hook::Resumption;
use crate::model::{ArrivalNumber, Caller, Client, Failure, TASKS, Task, ToolCall};
use crate::runtime::Runtime;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Answer, Fields, Key, Kind, RpcError};

/// `tasks/result` stays open until the task has ended, which is what a task is for.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Tasks<'a> {
    pub runtime: &'a Runtime,
    pub caller: &'a Caller,
    pub client: &'a Arc<Client>,
}

impl Tasks<'_> {
    pub(super) fn check_declared(&self) -> Result<(), RpcError> {
        if !self.client.is_modern() || self.client.has_extension(TASKS) {
            return Ok(());
        }
        Err(RpcError::missing_capability("Missing required client capability", &json!({"extensions": {TASKS: {}}})))
    }

    pub(super) async fn answer(&self, method: &str, params: Fields, arrival: ArrivalNumber) -> Answer {
        self.check_declared()?;
        let found = self.find(&params.text(Key::TaskId).unwrap_or_default()).await;
        // Another caller's task looks like one that does not exist.
        let (task, member) = found.ok_or_else(|| RpcError::ours(ErrorCode::INVALID_PARAMS, "task not found"))?;
        if member.upstream.info().is_some_and(|info| info.protocol_version.has_initialize() == task.terms.is_modern) {
            return Err(Failure::Unavailable("it is not connected in the revision of this task".into()).into());
        }
        match method {
            "tasks/update" => self.update(task, &member, params, arrival).await,
            "tasks/get" => self.relay(TaskRequest::Get, task, &member).await,
            "tasks/result" => self.relay(TaskRequest::Result, task, &member).await,
            _ => self.relay(TaskRequest::Cancel, task, &member).await,
        }
    }

    async fn find(&self, signed_id: &str) -> Option<(Task, Member)> {
        let snapshot = self.runtime.snapshot();
        let task = snapshot.hook.task_key.task_of(signed_id, &self.caller.agent)?;
        let member = snapshot.upstreams.settled_for(&task.terms.upstream, self.caller, self.client).await?;
        let fits =
            member.config.sha256 == task.terms.upstream_sha256 && task.terms.is_modern == self.client.is_modern();
        fits.then_some((task, member))
    }

    async fn update(&self, task: Task, member: &Member, mut params: Fields, arrival: ArrivalNumber) -> Answer {
        if !params.has_a(Key::InputResponses, Kind::Object) {
            return Err(RpcError::ours(ErrorCode::INVALID_PARAMS, "`inputResponses` must be an object"));
        }
        let name = member.full_name(&task.terms.tool);
        let call = ToolCall { arrival, ..ToolCall::updating(Arc::new(task), name, params.remove(Key::InputResponses)) };
        gateway::call_tool(self.runtime, self.caller, self.client, call, Resumption::Fresh).await.answer
    }

    async fn relay(&self, request: TaskRequest, Task { id, terms }: Task, member: &Member) -> Answer {
        let _slot = self.runtime.admit(self.caller)?;
        let view = self.runtime.snapshot().hook.task_view(terms, &self.caller.agent)?;
        let ask = |limit| member.upstream.ask_about_task(request, &id, &view, self.client, limit);
        let answer = match request {
            TaskRequest::Get | TaskRequest::Cancel => ask(member.config.call_timeout).await,
            TaskRequest::Result => tokio::select! {
                answer = ask(LONGEST_WAIT) => answer,
                () = self.client.hung_up.cancelled() => Err(Failure::Cancelled),
                () = self.runtime.draining.cancelled() => Err(Failure::Unavailable("the gateway is stopping".into())),
            },
        };
        match answer.map_err(RpcError::from) {
            Ok(result) if request == TaskRequest::Result => Ok(view.outcome(&id, result).await),
            Ok(state) => Ok(view.message(&id, state).await),
            Err(error) => Err(view.error(error).await),
        }
    }
}
