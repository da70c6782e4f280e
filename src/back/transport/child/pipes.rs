//! A child's stdin and stdout: one message a line.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::model::ServerJsonRpcMessage;
use tokio::io::{AsyncRead, AsyncWriteExt, ReadBuf};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::{Instant, sleep};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use super::output::Output;
use crate::back::stops::brake::Ticket;
use crate::back::switchboard::Switchboard;
use crate::back::switchboard::outbound::Outbound;
use crate::back::transport::fault::Fault;
use crate::back::transport::interface::Channel;
use crate::support::boxed::boxed;
use crate::support::budget::FROM_CLIENTS;
use crate::support::offload::Effort;
use crate::support::spawn::spawn;
use crate::support::{limits, platform};
use crate::wire::{Collector, Garbled, LineReader, Message, Outline, Sender, Unreadable};

const CLEAN_COPY_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Pipes {
    input: Mutex<Option<Arc<Input>>>,
    output_ended: CancellationToken,
}

struct Input {
    /// Messages take turns here, in order. A stop goes straight to the pipe, and so waits for one message at most.
    queue: tokio::sync::Mutex<()>,
    pipe: tokio::sync::Mutex<ChildStdin>,
    /// When the child last took some of a message, or was offered a new one.
    moved_at: Mutex<Instant>,
    board: Arc<Switchboard>,
}

/// What the reader needs to know about the process, and to tell it.
pub(super) struct ExitSignals {
    /// Fired by the reader: a process that has closed its output is of no use, even if it lives on.
    pub unwanted: CancellationToken,
    /// The process has exited. A grandchild may hold its output open.
    pub gone: CancellationToken,
}

impl Pipes {
    pub(super) fn new(
        stdin: ChildStdin,
        stdout: ChildStdout,
        board: Arc<Switchboard>,
        log: Arc<Output>,
        signals: ExitSignals,
    ) -> Self {
        let input =
            Input { queue: ().into(), pipe: stdin.into(), moved_at: Instant::now().into(), board: board.clone() };
        let output_ended = CancellationToken::new();
        let at_the_end = (output_ended.clone().drop_guard(), signals.unwanted.drop_guard());
        spawn(async move {
            let _at_the_end = at_the_end;
            read(UntilGone { stdout, gone: Box::pin(signals.gone.cancelled_owned()) }, &board, &log).await;
        });
        Self { input: Some(Arc::new(input)).into(), output_ended }
    }
}

#[async_trait]
impl Channel for Pipes {
    fn send(&self, message: Outbound) -> BoxFuture<'static, Result<(), Fault>> {
        let input = self.input.lock().clone();
        boxed(|| async move { input.ok_or_else(Fault::withdrawn)?.write(message).await })
    }

    async fn receive(&self) -> Option<ServerJsonRpcMessage> {
        self.output_ended.cancelled().await;
        None
    }

    /// The reader goes on, so that a child that prints as it ends does not die of a broken pipe.
    async fn close(&self) {
        *self.input.lock() = None;
    }
}

impl Input {
    async fn write(&self, message: Outbound) -> Result<(), Fault> {
        let ticket = message.ticket();
        let turn = async {
            let jumps = ticket.as_ref().is_some_and(Ticket::may_jump_the_queue);
            let head_of_queue = if jumps { None } else { Some(self.queue.lock().await) };
            (head_of_queue, self.pipe.lock().await)
        };
        let (_head_of_queue, mut pipe) = tokio::select! {
            biased;
            turn = turn => turn,
            fault = self.leave_the_queue(&message) => return Err(fault),
        };
        if ticket.as_ref().is_some_and(|ticket| !ticket.begin_to_leave()) {
            return Err(Fault::withdrawn());
        }
        // The pipe keeps the order from here on.
        ticket.inspect(Ticket::settle);
        let mut outgoing = self.board.encode(message).ok_or_else(Fault::withdrawn)?;
        outgoing.bytes.push(b"\n");
        // A line that was not written to its end is no message.
        let cut_off = |_| Fault::NotSent("it has stopped reading its input".into());
        for mut chunk in outgoing.bytes.chunks() {
            while !chunk.is_empty() {
                *self.moved_at.lock() = Instant::now();
                chunk = &chunk[pipe.write(chunk).await.map_err(cut_off)?..];
            }
        }
        pipe.flush().await.map_err(cut_off)
    }

    /// Returns when a request that waits for its turn is not going to be sent.
    async fn leave_the_queue(&self, message: &Outbound) -> Fault {
        let Some(exchange) = message.exchange() else { return std::future::pending().await };
        tokio::select! {
            () = exchange.ended() => Fault::withdrawn(),
            () = FROM_CLIENTS.must_give_way(|| *self.moved_at.lock()), if exchange.is_large() => {
                Fault::NotSent("it has stopped reading its input, and other calls need the memory".into())
            }
        }
    }
}

async fn read(stdout: UntilGone, board: &Arc<Switchboard>, log: &Output) {
    let mut lines = LineReader::new(stdout, Collector::for_upstream(limits::MESSAGE_BYTES));
    while let Some(line) = lines.next().await {
        if line.as_ref().is_ok_and(|line| line.bytes.len() > limits::SMALL_MESSAGE_BYTES) {
            platform::widen_pipe(&lines.input().stdout);
        }
        match async { Message::read(line?, Sender::Upstream).await }.await {
            Ok(message) => board.hear(message).await,
            Err(garbled) if is_noise(&garbled) => noise(garbled.text, board, log).await,
            Err(garbled) => board.unreadable(garbled, None).await,
        }
    }
}

fn is_noise(garbled: &Garbled) -> bool {
    !matches!(garbled.problem, Unreadable::TooLong | Unreadable::Stalled)
        && !garbled.outline.is_reply()
        && !garbled.outline.is_request()
}

/// A `print` with no line break buries the next reply. A debug copy of a reply looks the same, so the call fails
/// only if no readable one follows.
async fn noise(line: bytes::Bytes, board: &Arc<Switchboard>, log: &Output) {
    log.log("stdout", &line);
    let effort = Effort::scanning(line.len());
    let buried = effort.spend(move || Outline::of(memchr::memchr(b'{', &line).map_or(&[], |at| &line[at..]))).await;
    let is_reply = buried.is_reply() && buried.is_answer();
    if let Some(id) = buried.id.filter(|id| is_reply && board.suspect(id)) {
        let board = board.clone();
        spawn(async move {
            sleep(CLEAN_COPY_PATIENCE).await;
            board.fail(Some(&id), "its reply cannot be read: other output is on the same line".into());
        });
    }
}

/// Ends once the process is gone and there is nothing more to read at once.
struct UntilGone {
    stdout: ChildStdout,
    gone: Pin<Box<WaitForCancellationFutureOwned>>,
}

impl AsyncRead for UntilGone {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        match Pin::new(&mut self.stdout).poll_read(context, buffer) {
            // A task that has had its share of the thread is told to wait too, whatever the pipe holds.
            Poll::Pending if tokio::task::coop::has_budget_remaining() => self.gone.as_mut().poll(context).map(Ok),
            polled => polled,
        }
    }
}
