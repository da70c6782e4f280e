//! Stands between one connection's transport and its two users: our own requests, and rmcp. It joins payloads to the
//! frames that go out, and takes them off the messages that come in. This file has its tables and the way out, and
//! `incoming` has the way in.

pub(super) mod causes;
pub(super) mod followed_tasks;
mod incoming;
mod notifications;
pub(super) mod outbound;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio_util::sync::CancellationToken;

use self::followed_tasks::FollowedTasks;
pub(super) use self::incoming::Remainder;
use self::outbound::{OurRequest, Outbound};
use super::connection::exchange::{Breakdown, Exchange};
use crate::model::{Audience, List};
use crate::support::limits;
use crate::support::offload::Effort;
use crate::wire::bridge::{self, RequestId};
use crate::wire::{Answer, Encoded, Fields, Json, Key, Message};

/// rmcp numbers its few requests from 0, and we number ours from here.
const OUR_FIRST_ID: i64 = 1_000_000;
const INBOX_FRAMES: usize = 64;
/// With this many of an upstream's requests unanswered, or their answers unread, we stop reading from it.
const OPEN_QUESTIONS: usize = 2 * limits::CALLS_IN_FLIGHT;

/// The frames that wait for rmcp.
pub(super) type Inbox = mpsc::Receiver<ServerJsonRpcMessage>;

pub(super) struct Switchboard {
    pub upstream: String,
    pub audience: Arc<Audience>,
    /// Fires when the connection has closed, and nothing more can be sent or answered.
    pub closed: CancellationToken,
    on_list_change: Box<dyn Fn(List) + Send + Sync>,
    next_id: AtomicI64,
    table: Mutex<Table>,
    question_places: Arc<Semaphore>,
    inbox: mpsc::Sender<ServerJsonRpcMessage>,
    lost: watch::Sender<Option<String>>,
    messages_heard: AtomicU64,
}

#[derive(Default)]
struct Table {
    /// Our requests that have been sent.
    exchanges: HashMap<RequestId, Arc<Exchange>>,
    /// The requests that rmcp has made for itself, and whose answers it must see whole.
    of_rmcp: HashSet<RequestId>,
    /// The upstream's requests.
    questions: HashMap<RequestId, PendingQuestion>,
    tasks: FollowedTasks,
    /// The probe that we have answered ourselves, whose real answer rmcp must not get.
    given_up: Option<RequestId>,
}

struct PendingQuestion {
    /// Sent in place of rmcp's own answer.
    answer: Option<Answer>,
    place: OwnedSemaphorePermit,
}

/// Rides on the frame of an upstream's request.
#[derive(Clone)]
pub(super) struct UpstreamQuestion {
    pub params: Fields,
    /// The calls that may have caused it. All belong to one client.
    pub causes: Vec<Arc<Exchange>>,
}

/// A message that is ready to be sent. Keep it until it has been.
pub(super) struct Outgoing {
    pub bytes: Encoded,
    _question_place: Option<OwnedSemaphorePermit>,
}

impl Switchboard {
    pub(super) fn new(
        upstream: String,
        audience: Arc<Audience>,
        on_list_change: impl Fn(List) + Send + Sync + 'static,
    ) -> (Arc<Self>, Inbox) {
        let (inbox, frames) = mpsc::channel(INBOX_FRAMES);
        let board = Self {
            upstream,
            audience,
            closed: CancellationToken::new(),
            on_list_change: Box::new(on_list_change),
            next_id: AtomicI64::new(OUR_FIRST_ID),
            table: Mutex::default(),
            question_places: Arc::new(Semaphore::new(OPEN_QUESTIONS)),
            inbox,
            lost: watch::Sender::default(),
            messages_heard: AtomicU64::new(0),
        };
        (Arc::new(board), frames)
    }

    /// Marks the connection as unfit for new requests. The first reason stands.
    pub(super) fn lose(&self, reason: String) {
        self.lost.send_modify(|lost| _ = lost.get_or_insert(reason));
    }

    pub(super) fn is_lost(&self) -> bool {
        self.lost.borrow().is_some()
    }

    pub(super) async fn lost(&self) -> String {
        self.lost.subscribe().wait_for(Option::is_some).await.ok().and_then(|reason| reason.clone()).unwrap_or_default()
    }

    /// Ends every request of ours that still waits for its answer.
    pub(super) fn hang_up(&self) {
        self.closed.cancel();
        self.table.lock().exchanges.values().for_each(|exchange| exchange.break_off(Breakdown::Closed));
    }

    pub(super) fn next_id(&self) -> RequestId {
        RequestId::Number(self.next_id.fetch_add(1, Ordering::Relaxed))
    }

    pub(super) fn messages_heard(&self) -> u64 {
        self.messages_heard.load(Ordering::Relaxed)
    }

    pub(super) fn awaits_a_clients_answer(&self) -> bool {
        self.table.lock().questions.values().any(|question| question.answer.is_none())
    }

    /// Forgets a request of ours.
    pub(super) fn forget(&self, id: &RequestId) {
        self.table.lock().exchanges.remove(id);
    }

    pub(super) fn answer_question(&self, id: &RequestId, answer: Answer) {
        if let Some(question) = self.table.lock().questions.get_mut(id) {
            question.answer = Some(answer);
        }
    }

    /// The bytes of a message, with its payload. `None` if it is no longer to be sent.
    pub(super) fn encode(&self, message: Outbound) -> Option<Outgoing> {
        match message {
            Outbound::Ours(request) => Some(Outgoing { bytes: self.encode_ours(request)?, _question_place: None }),
            Outbound::OfRmcp(frame) => self.encode_for_rmcp(&frame),
        }
    }

    fn encode_ours(&self, OurRequest { id, method, exchange, introduction }: OurRequest) -> Option<Encoded> {
        let mut table = self.table.lock();
        // `hang_up` has been through the table, and would miss it.
        if self.closed.is_cancelled() {
            exchange.break_off(Breakdown::Closed);
            return None;
        }
        let mut params = exchange.take_params()?;
        table.exchanges.insert(id.clone(), exchange);
        drop(table);
        introduction.inspect(|introduction| bridge::add_meta(introduction, &mut params));
        // Clients choose their tokens, and two may choose the same. Our id is unique.
        if params.meta().has(Key::MetaProgressToken) {
            params.meta_mut().set(Key::MetaProgressToken, Json::of(&id));
        }
        Some(Message::Request { id, method, params }.encode())
    }

    fn encode_for_rmcp(&self, frame: &ClientJsonRpcMessage) -> Option<Outgoing> {
        let (mut table, mut place) = (self.table.lock(), None);
        let message = match frame {
            // rmcp's numbers have reached ours. A new connection starts both again.
            JsonRpcMessage::Request(sent) if is_ours(&sent.id) => {
                self.lose("we have opened a million subscriptions on this connection".into());
                return None;
            }
            JsonRpcMessage::Request(sent) => {
                table.of_rmcp.insert(sent.id.clone());
                None
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification {
                    cancelled.params.request_id.iter().for_each(|id| _ = table.of_rmcp.remove(id));
                }
                let (method, params) = (sent.notification.method(), sent.notification.extensions().get::<Fields>());
                params.map(|params| Message::Notification { method: method.to_owned(), params: params.clone() })
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {
                let (id, question) = table.questions.remove_entry(bridge::answered_id(frame)?)?;
                place = Some(question.place);
                question.answer.map(|answer| Message::Reply { id: Some(id), answer })
            }
        };
        drop(table);
        Some(Outgoing { bytes: message.map_or_else(|| bridge::encode(frame), Message::encode), _question_place: place })
    }

    /// Takes the frame if it ends a request of ours. rmcp's HTTP transport makes one up for a stream that has broken.
    pub(super) fn takes(&self, frame: &ServerJsonRpcMessage) -> bool {
        let Some(id) = bridge::answered_id(frame).filter(|id| is_ours(id)) else { return false };
        if let (JsonRpcMessage::Error(_), Some(exchange)) = (frame, self.exchange(id)) {
            exchange.break_off(Breakdown::Closed);
        }
        true
    }

    /// Hands a frame to rmcp, and waits while rmcp is behind.
    async fn deliver(&self, frame: ServerJsonRpcMessage) {
        let _ = self.inbox.send(frame).await;
    }

    fn exchange(&self, id: &RequestId) -> Option<Arc<Exchange>> {
        self.table.lock().exchanges.get(id).cloned()
    }
}

fn is_ours(id: &RequestId) -> bool {
    matches!(id, RequestId::Number(OUR_FIRST_ID..))
}

async fn for_rmcp(message: Message) -> Option<ServerJsonRpcMessage> {
    let message = message.encode();
    Effort::walking(message.len()).spend(move || bridge::decode(message)).await
}
