//! An upstream's event stream, passed through the switchboard on its way to rmcp.

use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use rmcp::model::ServerJsonRpcMessage;
use sse_stream::{Error, Sse};
use tokio_util::io::StreamReader;

use crate::back::switchboard::{Remainder, Switchboard};
use crate::back::transport::remote::{EventStream, Interruption, sort_event};
use crate::support::limits;
use crate::wire::bridge::{RequestId, receipt};
use crate::wire::{Collector, EventReader, LineReader, StreamEvent};

/// rmcp gets each event's id, to resume from, and of the data only the frame that ends a request.
/// `origin` is the request that this stream answers.
pub(super) fn sorted_events(
    response: reqwest::Response,
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
) -> BoxStream<'static, Result<Sse, Error>> {
    let reader = EventReader::new(Collector::for_upstream(limits::MESSAGE_BYTES));
    let events = Events { stream: EventStream::new(response, reader), board, origin };
    stream::try_unfold(events, async |mut events| Ok(events.next().await?.map(|event| (event, events)))).boxed()
}

/// The same for a stream of JSON lines, with which some servers answer `subscriptions/listen`.
pub(super) fn sorted_lines(
    response: reqwest::Response,
    board: Arc<Switchboard>,
    origin: RequestId,
) -> BoxStream<'static, Result<Sse, Error>> {
    let body = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
    let lines = LineReader::new(body, Collector::for_upstream(limits::MESSAGE_BYTES));
    stream::unfold((lines, board, origin), async |(mut lines, board, origin)| {
        let event = StreamEvent { head: Sse::default(), data: lines.next().await?.ok()?, dropped: None };
        Some((Ok(for_rmcp(event, &board, Some(&origin)).await), (lines, board, origin)))
    })
    .boxed()
}

async fn for_rmcp(event: StreamEvent, board: &Switchboard, origin: Option<&RequestId>) -> Sse {
    let (head, remainder) = sort_event(event, board, origin).await;
    Sse { data: remainder.and_then(|it| serde_json::to_string(&closing_frame(it)).ok()), ..head }
}

/// rmcp's transport keeps a request open, and resumes its stream, until it has seen a frame that answers it.
pub(super) fn closing_frame(remainder: Remainder) -> ServerJsonRpcMessage {
    match remainder {
        Remainder::ForRmcp(frame) => *frame,
        Remainder::Ended(id) => receipt(id),
    }
}

struct Events {
    stream: EventStream,
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
}

impl Events {
    async fn next(&mut self) -> Result<Option<Sse>, Error> {
        match self.stream.next().await {
            Ok(Some(event)) => Ok(Some(for_rmcp(event, &self.board, self.origin.as_ref()).await)),
            Ok(None) => Ok(None),
            Err(Interruption::Broken(error)) => Err(Error::Body(error.into())),
            Err(Interruption::Unreadable(problem)) => {
                tracing::warn!("upstream '{}' sent a message that was dropped: {problem}", self.board.upstream);
                if self.origin.is_some() {
                    self.board.fail(self.origin.as_ref(), format!("its reply cannot be read: {problem}"));
                }
                Err(Error::Body(problem.into()))
            }
        }
    }
}
