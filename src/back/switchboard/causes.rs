//! Works out which call an upstream's message belongs to, and so which client may see it.

use std::sync::Arc;

use super::Switchboard;
use crate::back::connection::exchange::Exchange;
use crate::model::Client;
use crate::wire::bridge::RequestId;

/// Of several possible causes, the strictest: the client to go through, and the cause whose mask applies.
///
/// A call that changes something comes first, because an answer is then decided as a leg of that call, and so stopped by
/// a freeze. A task comes last, because its own request has ended.
pub(in crate::back) fn principal(causes: &[Arc<Exchange>]) -> Option<(&Arc<Client>, &Arc<Exchange>)> {
    let waiting = causes.iter().filter(|cause| cause.awaits_answer() && cause.options.client.is_some());
    let through = waiting.clone().max_by_key(|cause| (!cause.is_a_task, cause.options.changes_something))?;
    let masking = waiting.max_by_key(|cause| cause.options.mask.is_some())?;
    Some((through.options.client.as_ref()?, masking))
}

impl Switchboard {
    /// `None` if the message could be meant for either of two clients, or its call has ended.
    /// `task` is the one that the message says it belongs to.
    pub(super) fn causes(&self, task: Option<&str>, origin: Option<&RequestId>) -> Option<Vec<Arc<Exchange>>> {
        let table = self.table.lock();
        let on_its_stream = origin.and_then(|origin| table.exchanges.get(origin));
        if let Some(task) = task {
            let awaits_it =
                |it: &&Arc<Exchange>| it.options.awaited_task.as_deref() == Some(task) && it.awaits_answer();
            let cause = table.exchanges.values().find(awaits_it).or(table.tasks.of_task(task));
            return cause.or(on_its_stream.filter(|it| it.options.task_view.is_some())).map(|it| vec![it.clone()]);
        }
        if origin.is_some() {
            return on_its_stream.map(|exchange| vec![exchange.clone()]);
        }
        // Servers do not always say that a message comes from a task.
        let running = || table.exchanges.values().chain(table.tasks.running());
        let of_clients = || running().filter_map(|cause| Some((cause, cause.options.client.as_ref()?)));
        let is_one_client =
            of_clients().zip(of_clients().skip(1)).all(|((_, one), (_, next))| one.is_same_client(next));
        is_one_client.then(|| of_clients().map(|(cause, _)| cause.clone()).collect())
    }
}
