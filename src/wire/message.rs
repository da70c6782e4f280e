//! Reads and writes the frame of a JSON-RPC message.

use bytes::Bytes;

use super::bridge::RequestId;
use super::json::{mend, scan};
use super::{Answer, Collected, Encoded, Fields, Garbled, JsonRef, Key, Kind, Outline, RpcError, Unreadable};
use crate::support::limits;
use crate::support::offload::Effort;

/// In a list of messages. Each takes far more memory than the bytes that can spell it.
const MOST_LISTED: usize = 1024;

#[derive(Debug)]
pub(crate) enum Message {
    Request {
        id: RequestId,
        method: String,
        params: Fields,
    },
    Notification {
        method: String,
        params: Fields,
    },
    /// Only an error can lack its id.
    Reply {
        id: Option<RequestId>,
        answer: Answer,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sender {
    Client,
    /// Bytes that are not UTF-8 are replaced, because a server's work may be done and cannot be asked for again.
    Upstream,
}

impl Message {
    /// A large message is read on another thread.
    pub(crate) async fn read(collected: Collected, sender: Sender) -> Result<Self, Garbled> {
        Effort::scanning(collected.bytes.len()).spend(move || Self::read_now(collected, sender)).await
    }

    /// The body of an upstream's HTTP response, which may be a list of messages.
    pub(crate) async fn read_one_or_list(collected: Collected) -> Result<Vec<Self>, Unreadable> {
        let effort = Effort::scanning(collected.bytes.len());
        let read = move || match Self::read_now(collected, Sender::Upstream) {
            Ok(message) => Ok(vec![message]),
            Err(Garbled { problem: Unreadable::Batch, text, .. }) => {
                Self::all_in(&text, MOST_LISTED).ok_or(Unreadable::NotJsonRpc)
            }
            Err(garbled) => Err(garbled.problem),
        };
        effort.spend(read).await
    }

    /// `list` is a JSON array. `None` if it has more than `most` items, or one that is no message.
    fn all_in(list: &Bytes, most: usize) -> Option<Vec<Self>> {
        let mut items = JsonRef(list.trim_ascii()).items();
        let read = |item: JsonRef<'_>| Frame::scan(&list.slice_ref(item.bytes())).ok()?.into_message(Sender::Upstream);
        let messages = items.by_ref().take(most).map(read).collect();
        if items.next().is_none() { messages } else { None }
    }

    pub(super) fn read_now(mut collected: Collected, sender: Sender) -> Result<Self, Garbled> {
        let mut mended = mend(&mut collected.bytes);
        if mended.is_err() && sender == Sender::Upstream && str::from_utf8(&collected.bytes).is_err() {
            collected.bytes = String::from_utf8_lossy(&collected.bytes).into_owned().into();
            mended = mend(&mut collected.bytes);
        }
        let text = collected.freeze();
        let message = mended.and_then(|()| Frame::scan(&text)?.into_message(sender).ok_or(Unreadable::NotJsonRpc));
        // Some servers answer as if every request had come in a batch.
        if matches!(message, Err(Unreadable::Batch))
            && sender == Sender::Upstream
            && let Some(reply @ Self::Reply { .. }) = Self::all_in(&text, 1).and_then(|mut only| only.pop())
        {
            return Ok(reply);
        }
        message.map_err(|problem| Garbled { problem, outline: Outline::of(&text), text })
    }

    /// A message of our own, out of an outbox.
    pub(crate) async fn decode(encoded: Encoded) -> Option<Self> {
        let effort = Effort::scanning(encoded.len());
        effort.spend(move || Frame::scan(&encoded.into_vec().into()).ok()?.into_message(Sender::Upstream)).await
    }

    pub(crate) fn encode(self) -> Encoded {
        let mut out = Encoded::new();
        out.push(br#"{"jsonrpc":"2.0""#);
        let mut push_id = |id: Option<&RequestId>| {
            out.push(br#","id":"#);
            out.push_json(&id);
        };
        match &self {
            Self::Request { id, .. } => push_id(Some(id)),
            Self::Reply { id, .. } => push_id(id.as_ref()),
            Self::Notification { .. } => {}
        }
        match self {
            Self::Request { method, params, .. } | Self::Notification { method, params } => {
                out.push(br#","method":"#);
                out.push_json(&method);
                out.push(br#","params":"#);
                params.encode(&mut out);
            }
            Self::Reply { answer: Ok(result), .. } => {
                out.push(br#","result":"#);
                result.encode(&mut out);
            }
            Self::Reply { answer: Err(error), .. } => {
                out.push(br#","error":"#);
                error.details.with(Key::Code, &error.code.0).encode(&mut out);
            }
        }
        out.push(b"}");
        out
    }
}

/// The members of a message's outermost object. A null counts as absent.
#[derive(Default)]
struct Frame<'a> {
    version: Option<JsonRef<'a>>,
    id: Option<JsonRef<'a>>,
    has_null_id: bool,
    method: Option<JsonRef<'a>>,
    params: Option<Fields>,
    result: Option<Fields>,
    error: Option<Fields>,
    /// A member is repeated, or is not the object that it must be.
    is_malformed: bool,
}

impl<'a> Frame<'a> {
    const MEMBERS: [&'static str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

    fn scan(text: &'a Bytes) -> Result<Self, Unreadable> {
        let start = scan::space(text, 0);
        if text.get(start) != Some(&b'{') {
            scan::end(text, scan::value(text, start, 0)?)?;
            return Err(if text.get(start) == Some(&b'[') { Unreadable::Batch } else { Unreadable::NotJsonRpc });
        }
        let (mut frame, mut seen) = (Self::default(), [false; Self::MEMBERS.len()]);
        let end = scan::object(text, start, |name, at| {
            let name = JsonRef(&text[name]).as_text().unwrap_or_default();
            let Some(index) = Self::MEMBERS.iter().position(|member| *member == name) else {
                return scan::value(text, at, 1);
            };
            frame.is_malformed |= std::mem::replace(&mut seen[index], true);
            frame.scan_member(&name, text, at)
        })?;
        scan::end(text, end)?;
        let is_long = |part: &JsonRef<'_>| part.bytes().len() > limits::SMALL_MESSAGE_BYTES;
        if [frame.id, frame.method].iter().flatten().any(is_long) { Err(Unreadable::LongIdOrMethod) } else { Ok(frame) }
    }

    fn scan_member(&mut self, name: &str, text: &'a Bytes, at: usize) -> scan::Scanned {
        let body = match name {
            "params" => Some(&mut self.params),
            "result" => Some(&mut self.result),
            "error" => Some(&mut self.error),
            _ => None,
        };
        if let Some(body) = body.filter(|_| text.get(at) == Some(&b'{')) {
            let (fields, end) = Fields::scan(text, at, 1)?;
            *body = Some(fields);
            return Ok(end);
        }
        let end = scan::value(text, at, 1)?;
        let value = Some(JsonRef(&text[at..end])).filter(|value| !value.is(Kind::Null));
        match name {
            "jsonrpc" => self.version = value,
            "id" => (self.id, self.has_null_id) = (value, value.is_none()),
            "method" => self.method = value,
            _ => self.is_malformed |= value.is_some(),
        }
        Ok(end)
    }

    fn into_message(self, sender: Sender) -> Option<Message> {
        if self.is_malformed || !self.version?.is_text("2.0") {
            return None;
        }
        let id = match self.id {
            Some(id) => Some(id.as_id()?),
            None => None,
        };
        if let Some(method) = self.method {
            let (method, params) = (method.as_text()?.into_owned(), self.params.unwrap_or_default());
            return Some(match id {
                Some(id) => Message::Request { id, method, params },
                // The client would wait for an answer. An upstream may just write every absent member as null.
                None if self.has_null_id && sender == Sender::Client => return None,
                None => Message::Notification { method, params },
            });
        }
        match (self.result, self.error) {
            (Some(result), None) => Some(Message::Reply { id: Some(id?), answer: Ok(result) }),
            (None, Some(error)) => Some(Message::Reply { id, answer: Err(RpcError::read(error)?) }),
            _ => None,
        }
    }
}

impl JsonRef<'_> {
    /// A request's id or a progress token: text, or a whole number however it is spelt.
    pub(crate) fn as_id(self) -> Option<RequestId> {
        match self.kind() {
            Kind::String => Some(RequestId::String(self.as_text()?.into())),
            Kind::Number => self.spelling().parse().ok().map(RequestId::Number).or_else(|| self.typed()),
            _ => None,
        }
    }
}
