//! Serves one client on stdin and stdout.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::session::Session;
use super::standard_streams;
use crate::runtime::Runtime;
use crate::support::error::Result;
use crate::support::limits;
use crate::wire::{self, Line, LineReader, LineWriter, Outline, Unreadable, verbatim};

/// How long a booting upstream may wait for roots before the client is let in early.
const ROOTS_PATIENCE: Duration = Duration::from_secs(1);

/// Serves until the input ends or `stop` fires, and the calls in flight have been answered.
pub(crate) async fn serve(runtime: &Arc<Runtime>, stop: &CancellationToken) -> Result<()> {
    let booted = CancellationToken::new();
    let boot = async {
        stop.run_until_cancelled(runtime.ready()).await.transpose()?;
        booted.cancel();
        std::future::pending().await
    };
    let session = async {
        // An upstream may hold back its tools until it has roots, which only the client can give.
        let stalled_on_roots = async {
            if let Some(sole) = &runtime.audience().sole {
                sole.awaited.cancelled().await;
                tokio::time::sleep(ROOTS_PATIENCE).await;
            }
        };
        booted.run_until_cancelled(stalled_on_roots).await;
        serve_client(runtime, stop).await;
        Ok(())
    };
    tokio::select! {
        failure = boot => failure,
        outcome = session => outcome,
    }
}

async fn serve_client(runtime: &Arc<Runtime>, stop: &CancellationToken) {
    let (input, output) = standard_streams::open();
    let ended = runtime.closing.clone();
    let transport = Stdio {
        reader: LineReader::new(input, limits::MESSAGE_BYTES),
        writer: LineWriter::new(output, verbatim::restore),
        ended: ended.clone(),
        has_spoken: false,
        owed_by_us: HashSet::new(),
        owed_by_client: HashSet::new(),
    };
    let handshake = Session::new(runtime.clone(), Arc::default()).serve(transport);
    let Some(Ok(service)) = stop.run_until_cancelled(handshake).await else { return };
    let close = service.cancellation_token();
    let stopping = async {
        stop.cancelled().await;
        // A client that has closed our input and then signals is about to kill us.
        ended.run_until_cancelled(runtime.drain()).await;
        ended.cancel();
        close.cancel();
        std::future::pending().await
    };
    tokio::select! {
        _ = service.waiting() => {}
        () = stopping => {}
    }
}

struct Stdio {
    reader: LineReader<standard_streams::Input>,
    writer: LineWriter,
    ended: CancellationToken,
    /// rmcp would end the session on a stray reply that comes before any request.
    has_spoken: bool,
    /// The requests that await an answer, each way.
    owed_by_us: HashSet<RequestId>,
    owed_by_client: HashSet<RequestId>,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(request) => _ = self.owed_by_client.insert(request.id.clone()),
            JsonRpcMessage::Response(answer) => _ = self.owed_by_us.remove(&answer.id),
            JsonRpcMessage::Error(answer) => _ = answer.id.as_ref().map(|id| self.owed_by_us.remove(id)),
            JsonRpcMessage::Notification(_) => {}
        }
        self.writer.send(&message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = match self.read().await {
            Some(message) => message,
            None => self.wind_down().await?,
        };
        match &message {
            JsonRpcMessage::Request(request) => _ = self.owed_by_us.insert(request.id.clone()),
            JsonRpcMessage::Response(answer) => _ = self.owed_by_client.remove(&answer.id),
            JsonRpcMessage::Error(answer) => _ = answer.id.as_ref().map(|id| self.owed_by_client.remove(id)),
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification {
                    cancelled.params.request_id.as_ref().map(|id| self.owed_by_us.remove(id));
                }
            }
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stdio {
    /// Keeps the end of input from rmcp while answers are owed, because it would wait only five seconds for them.
    /// rmcp asks again after each message that it sends.
    async fn wind_down(&mut self) -> Option<ClientJsonRpcMessage> {
        self.ended.cancel();
        if let Some(id) = self.owed_by_client.iter().next() {
            let error = ErrorData::internal_error("reeflex-mcp: the client has closed its input", None);
            return Some(JsonRpcMessage::error(error, Some(id.clone())));
        }
        if self.owed_by_us.is_empty() {
            self.writer.flush().await;
        } else {
            self.writer.broken().await;
        }
        None
    }

    async fn read(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.reader.next().await {
            let (outline, problem) = match line {
                Line::TooLong(outline) => (outline, Unreadable::TooLong),
                Line::Whole(line) => match wire::from_client(&line) {
                    Ok((message, _)) => {
                        self.has_spoken |= matches!(message, JsonRpcMessage::Request(_));
                        if self.has_spoken {
                            return Some(message);
                        }
                        continue;
                    }
                    Err(problem) => (Outline::of(&line), problem),
                },
            };
            tracing::warn!("the client sent a message that was refused: {problem}");
            match outline.id {
                // It was the answer to an upstream's question, which must not be left waiting.
                Some(id) if self.has_spoken && outline.is_answer() => {
                    return Some(JsonRpcMessage::error(problem.into(), Some(id)));
                }
                id => drop(self.writer.send(&json!({"jsonrpc": "2.0", "id": id, "error": ErrorData::from(problem)}))),
            }
        }
        None
    }
}
