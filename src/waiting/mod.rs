//! Keeps a held call open until a person decides it, and asks that person in the chat.
//!
//! This is a loop around the whole governed call. Between two passes it keeps no slot, lock, route or version of the
//! config, so the call starts again under whatever is in force by then.

mod chat;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use self::chat::Heard;
use self::watch::{Wake, Watch};
use crate::gateway;
use crate::hook::{Refusal, Resumption};
use crate::model::{Caller, Client, ToolCall};
use crate::runtime::{Pass, Runtime};
use crate::support::limits;
use crate::support::secret::Secret;
use crate::wire::{Answer, Key};

/// How long a form stays open when `approvals.wait` is not set. Many clients give up on a call after a minute.
const FORM_PATIENCE: Duration = Duration::from_secs(50);

pub(crate) async fn call_tool(runtime: &Runtime, caller: &Arc<Caller>, client: &Arc<Client>, call: ToolCall) -> Answer {
    let may_stay_open = {
        let approvals = &runtime.snapshot().config.approvals;
        (approvals.ask_in_chat || !approvals.wait.is_zero()) && call.len() <= limits::WAITING_BYTES
    };
    // Boxed, so that a gateway that never waits does not pay for the state of it.
    if may_stay_open || chat::answers_our_form(&call) {
        return Box::pin(call_and_wait(runtime, caller.clone(), client, call)).await;
    }
    gateway::call_tool(runtime, caller, client, call, Resumption::Fresh).await.answer
}

async fn call_and_wait(runtime: &Runtime, mut caller: Arc<Caller>, client: &Arc<Client>, mut call: ToolCall) -> Answer {
    let (arrived, mut was_asked, mut resumption) = (Instant::now(), chat::answers_our_form(&call), Resumption::Fresh);
    if was_asked {
        let (heard, hold_id) = chat::take_answer(runtime, &caller, &mut call).await;
        resumption = after_answer(heard, hold_id);
    }
    loop {
        let reloads = runtime.reloads();
        let Pass { answer, hold_id, ticket } =
            gateway::call_tool(runtime, &caller, client, call.clone(), resumption).await;
        let Some(hold_id) = hold_id else { return answer };
        let Some(_place) = runtime.waiting_room.enter(caller.shareholder(), call.len() + client.meta.len()) else {
            return answer;
        };

        let wait = runtime.snapshot().config.approvals.wait;
        let form = if was_asked { None } else { chat::form(runtime, &caller, client, &hold_id).await };
        let watch = Watch { runtime, client, hold_id: &hold_id, reloads, ticket };
        let mut wake = match form {
            Some(form) if client.is_modern() => {
                let mut question = chat::input_required(runtime, &caller, call, hold_id, &form).await;
                let stamp = answer.ok().and_then(|mut held| held.meta_mut().remove(Key::Reeflex));
                question.meta_mut().set(Key::Reeflex, stamp);
                return Ok(question);
            }
            Some(form) => {
                let deadline = if wait.is_zero() { Instant::now() + FORM_PATIENCE } else { arrived + wait };
                watch.while_asking(chat::ask(client, form), deadline).await
            }
            None => watch.until(arrived + wait).await,
        };
        // A form that a reload has closed is put again.
        was_asked |= !matches!(wake, Wake::Reloaded);
        if matches!(wake, Wake::Answered(Heard::Nothing)) {
            wake = watch.until(arrived + wait).await;
        }
        resumption = match wake {
            Wake::Over => return answer,
            Wake::Decided => Resumption::Decided { hold_id, is_from_chat: false },
            Wake::Answered(heard) => after_answer(heard, hold_id),
            Wake::Reloaded => Resumption::Fresh,
            Wake::Overtaken => Resumption::Refused(Refusal::overtaken()),
        };

        let access = &runtime.snapshot().access;
        match access.identify(client.bearer.as_ref().map(Secret::expose)).await {
            Ok(identified) => caller = identified,
            Err(_) => resumption = Resumption::Refused(Refusal::unidentified()),
        }
    }
}

fn after_answer(heard: Heard, hold_id: String) -> Resumption {
    match heard {
        Heard::Nothing => Resumption::Fresh,
        Heard::Decided { is_from_chat } => Resumption::Decided { hold_id, is_from_chat },
        // Whatever else is on record, a request that carries a no is not sent.
        Heard::Lost { is_a_rejection: true, why } => Resumption::Refused(Refusal::rejected_off_the_record(&why)),
        Heard::Lost { why, .. } => Resumption::Noted(format!("The answer in the chat was not recorded: {why}.")),
    }
}
