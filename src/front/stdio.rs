//! Serves one client on stdin and stdout.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::request::{Delivery, Request};
use super::session::Session;
use super::standard_streams;
use crate::model::ArrivalNumber;
use crate::runtime::Runtime;
use crate::support::boxed::boxed;
use crate::support::error::Result;
use crate::support::spawn::spawn;
use crate::support::{limits, platform};
use crate::wire::bridge::RequestId;
use crate::wire::{Answer, Collector, Fields, Garbled, LineReader, Message, Outbox, OutboxReader, RpcError, Sender};

/// How long the last answers get to leave, once we have been told to stop.
const FLUSH_PATIENCE: Duration = Duration::from_secs(2);
/// How long a booting upstream may wait for roots before the client is let in early.
const ROOTS_PATIENCE: Duration = Duration::from_secs(1);

/// Serves until the input ends or `stop` fires, and the calls in flight have been answered.
pub(crate) async fn serve(runtime: &Arc<Runtime>, stop: &CancellationToken) -> Result<()> {
    // The client is read from the start, since upstreams are told what it can do. It is answered only after the boot.
    let admitted = CancellationToken::new();
    let boot = async {
        stop.run_until_cancelled(runtime.ready()).await.transpose()?;
        admitted.cancel();
        std::future::pending().await
    };
    // An upstream may hold back its tools until it has roots, which only the client can give.
    let stalled_on_roots = async {
        if let Some(sole) = &runtime.audience().sole {
            sole.awaited.cancelled().await;
            tokio::time::sleep(ROOTS_PATIENCE).await;
            admitted.cancel();
        }
        std::future::pending().await
    };
    tokio::select! {
        failure = boot => failure,
        never = stalled_on_roots => never,
        () = serve_client(runtime, admitted.clone(), stop) => Ok(()),
    }
}

async fn serve_client(runtime: &Arc<Runtime>, admitted: CancellationToken, stop: &CancellationToken) {
    let ((input, output), (outbox, waiting)) = (standard_streams::open(), Outbox::open());
    let session = Session::new(runtime.clone(), Some(outbox.clone()), None);
    let stdio = Arc::new(Stdio { session, outbox, admitted, requests: TaskTracker::new() });
    let writer = TaskTracker::new();
    writer.spawn(write(waiting, output));
    writer.close();
    let answer_the_rest = async || {
        stdio.requests.close();
        tokio::select! {
            () = stdio.requests.wait() => stdio.outbox.close(),
            // Nobody is left to read the answers.
            () = writer.wait() => {}
        }
        writer.wait().await;
    };
    let until_input_ends = async {
        // In a task of its own, so that a message does not wake all that waits beside the reader.
        let _ = AbortOnDropHandle::new(spawn(stdio.clone().read(input))).await;
        stdio.admitted.cancelled().await;
        runtime.closing.cancel();
        stdio.session.questions.close();
        answer_the_rest().await;
    };
    let until_stopped = async {
        stop.cancelled().await;
        // A client that has closed our input and then signals is about to kill us.
        if runtime.closing.run_until_cancelled(runtime.drain()).await.is_none() {
            stdio.session.in_flight.cancel_all();
        }
        runtime.closing.cancel();
        let _ = tokio::time::timeout(FLUSH_PATIENCE, answer_the_rest()).await;
    };
    tokio::select! {
        () = until_input_ends => {}
        () = until_stopped => {}
    }
}

async fn write(mut waiting: OutboxReader, mut output: impl AsyncWrite + Unpin) -> io::Result<()> {
    while let Some(mut message) = waiting.next().await {
        if message.len() > limits::SMALL_MESSAGE_BYTES {
            platform::widen_pipe(&io::stdout());
        }
        message.push(b"\n");
        for chunk in message.chunks() {
            output.write_all(chunk).await?;
        }
        output.flush().await?;
    }
    Ok(())
}

struct Stdio {
    session: Arc<Session>,
    outbox: Outbox,
    admitted: CancellationToken,
    requests: TaskTracker,
}

impl Stdio {
    async fn read(self: Arc<Self>, input: standard_streams::Input) {
        let mut lines = LineReader::new(input, Collector::for_client(limits::MESSAGE_BYTES));
        while let Some(line) = lines.next().await {
            match async { Message::read(line?, Sender::Client).await }.await {
                Ok(Message::Request { id, method, params }) => self.request(id, method, params).await,
                Ok(Message::Notification { method, params }) => self.session.notified(&method, params),
                Ok(Message::Reply { id, answer }) => drop(id.inspect(|id| self.session.questions.answer(id, answer))),
                Err(garbled) => self.refuse(garbled),
            }
            // A client that does not read its answers gets no more work done.
            self.outbox.caught_up().await;
        }
    }

    async fn request(&self, id: RequestId, method: String, params: Fields) {
        let (outbox, is_handshake) = (self.outbox.clone(), method == "initialize");
        let accepted = match self.session.runtime.snapshot().access.identify(None).await {
            Ok(caller) => {
                let delivery = Delivery {
                    number: ArrivalNumber::next(),
                    caller,
                    outbox: outbox.clone(),
                    one_way: false,
                    bearer: None,
                };
                Request::accept(&self.session, id.clone(), method, params, delivery)
            }
            Err(_) => Err(RpcError::invalid_request("the caller is not known")),
        };
        if !self.admitted.is_cancelled() {
            self.admitted.cancelled().await;
        }
        let request = match accepted {
            Ok(request) => request,
            Err(error) => return reply(&outbox, Some(id), Err(error)),
        };
        // Boxed, because spawning copies a future several times, and this one is large.
        let answering = self.requests.spawn(boxed(|| async move {
            if let Some(answer) = request.answer().await {
                reply(&outbox, Some(id), answer);
            }
        }));
        if is_handshake {
            // What follows it depends on it, even if the client has not waited.
            let _ = answering.await;
        } else if self.requests.len() > limits::CALLS_IN_FLIGHT {
            // Lets a flood of requests be answered as fast as it is read.
            tokio::task::yield_now().await;
        }
    }

    fn refuse(&self, Garbled { problem, outline, .. }: Garbled) {
        tracing::warn!("the client sent a message that was refused: {problem}");
        match &outline.id {
            // It was the answer to an upstream's question, which must not be left waiting.
            Some(id) if outline.is_answer() => self.session.questions.answer(id, Err(problem.into())),
            _ => reply(&self.outbox, outline.id, Err(problem.into())),
        }
    }
}

fn reply(outbox: &Outbox, id: Option<RequestId>, answer: Answer) {
    outbox.send(Message::Reply { id, answer });
}
