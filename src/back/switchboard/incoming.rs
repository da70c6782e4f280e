//! Sorts what an upstream sends: replies to our requests, requests of its own, and messages that cannot be read.

use std::sync::atomic::Ordering;

use rmcp::model::{GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};

use super::{PendingQuestion, Switchboard, UpstreamQuestion, for_rmcp, is_ours};
use crate::model::Failure;
use crate::wire::bridge::{self, ErrorCode, RequestId};
use crate::wire::{Answer, Fields, Garbled, Message, RpcError};

/// What is left to do about a reply.
pub(in crate::back) enum Remainder {
    /// It answers a request that rmcp made for itself, so rmcp must get this frame.
    ForRmcp(Box<ServerJsonRpcMessage>),
    /// Nothing, unless the transport keeps a stream open for each request.
    Ended(RequestId),
}

impl Switchboard {
    /// Takes a message from a transport that has no need to know when a request has ended.
    pub(in crate::back) async fn hear(&self, message: Message) {
        let remainder = self.sort(message, None).await;
        self.pass_on(remainder).await;
    }

    /// Finishes what [`Self::sort`] has left, for such a transport.
    pub(in crate::back) async fn pass_on(&self, remainder: Option<Remainder>) {
        if let Some(Remainder::ForRmcp(frame)) = remainder {
            Box::pin(self.deliver(*frame)).await;
        }
    }

    /// Takes a message from the upstream. `origin` is the request on whose stream it came.
    pub(in crate::back) async fn sort(&self, message: Message, origin: Option<&RequestId>) -> Option<Remainder> {
        self.messages_heard.fetch_add(1, Ordering::Relaxed);
        // The rarer kinds are boxed, so that the many replies to us do not carry their state.
        match message {
            Message::Reply { id, answer } => match id.map(bridge::as_we_sent_it).or_else(|| origin.cloned()) {
                Some(id) if is_ours(&id) => {
                    self.answered(&id, answer);
                    return Some(Remainder::Ended(id));
                }
                id => return Box::pin(self.other_reply(id, answer)).await,
            },
            Message::Request { id, method, params } => {
                let causes = self.causes(params.related_task().as_deref(), origin).unwrap_or_default();
                Box::pin(self.asked(id, method, UpstreamQuestion { params, causes }, None)).await;
            }
            Message::Notification { method, params } => Box::pin(self.notified(method, params, origin)).await,
        }
        None
    }

    /// Takes a message that cannot be read, so that nobody is left waiting for it.
    pub(in crate::back) async fn unreadable(
        &self,
        Garbled { problem, outline, .. }: Garbled,
        origin: Option<&RequestId>,
    ) {
        self.messages_heard.fetch_add(1, Ordering::Relaxed);
        tracing::warn!("upstream '{}' sent a message that was dropped: {problem}", self.upstream);
        let (is_request, is_reply) = (outline.is_request(), outline.is_reply());
        match outline.id {
            Some(id) if is_request => {
                let nothing = UpstreamQuestion { params: Fields::new(), causes: Vec::new() };
                self.asked(id, "ping".into(), nothing, Some(Err(problem.into()))).await;
            }
            id if is_reply => {
                let id = id.map(bridge::as_we_sent_it);
                self.fail(id.as_ref().or(origin), format!("its reply cannot be read: {problem}"));
            }
            _ => {}
        }
    }

    /// Notes output that looks like the answer to this request. Returns whether that is news.
    pub(in crate::back) fn suspect(&self, id: &RequestId) -> bool {
        self.exchange(id).is_some_and(|exchange| exchange.suspect())
    }

    /// Fails the request whose reply cannot be used. With no id, that is known only if one request is waiting.
    pub(in crate::back) fn fail(&self, id: Option<&RequestId>, problem: String) {
        let only_one_waiting = || {
            let table = self.table.lock();
            let mut waiting = table.exchanges.iter().filter(|(_, exchange)| exchange.awaits_answer());
            waiting.next().filter(|_| waiting.next().is_none()).map(|(id, _)| id.clone())
        };
        if let Some(exchange) = id.cloned().or_else(only_one_waiting).and_then(|id| self.exchange(&id)) {
            exchange.answer(Err(Failure::OutcomeUnknown(problem)));
        }
    }

    /// Refuses `server/discover` on the server's behalf if that is still unanswered, so that `initialize` follows.
    pub(in crate::back) async fn give_up_probe(&self) {
        let probe = RequestId::Number(0);
        if self.table.lock().of_rmcp.remove(&probe) {
            self.table.lock().given_up = Some(probe.clone());
            let answer = Err(RpcError::standard(ErrorCode::METHOD_NOT_FOUND, "no answer"));
            if let Some(frame) = for_rmcp(Message::Reply { id: Some(probe), answer }).await {
                self.deliver(frame).await;
            }
        }
    }

    /// A reply to a request of rmcp's, or one whose id is missing or unknown.
    async fn other_reply(&self, id: Option<RequestId>, answer: Answer) -> Option<Remainder> {
        let whole = async |id, answer| Some(Remainder::ForRmcp(for_rmcp(Message::Reply { id, answer }).await?.into()));
        let Some(id) = id else {
            self.fail(None, format!("it answered: {}", answer.as_ref().err()?.message()));
            return whole(None, answer).await;
        };
        if self.table.lock().given_up.take_if(|given_up| *given_up == id).is_some() {
            return None;
        }
        if !self.table.lock().of_rmcp.remove(&id) {
            return Some(Remainder::Ended(id));
        }
        // rmcp waits for a frame, even if the reply cannot be made into one.
        whole(Some(id.clone()), answer).await.or_else(|| Some(Remainder::ForRmcp(bridge::receipt(id).into())))
    }

    fn answered(&self, id: &RequestId, answer: Answer) {
        let Some(exchange) = self.exchange(id) else { return };
        if let (Ok(result), Some(_)) = (&answer, &exchange.options.task_view) {
            self.table.lock().tasks.note(id, &exchange, result);
        }
        exchange.answer(answer.map_err(Failure::Answered));
    }

    async fn asked(&self, id: RequestId, method: String, question: UpstreamQuestion, answer: Option<Answer>) {
        let place = tokio::select! {
            Ok(place) = self.question_places.clone().acquire_owned() => place,
            () = self.inbox.closed() => return,
        };
        self.table.lock().questions.insert(id.clone(), PendingQuestion { answer, place });
        let mut frame = bridge::question_frame(method);
        frame.extensions_mut().insert(question);
        self.deliver(JsonRpcMessage::request(frame, id)).await;
    }
}
