//! An upstream that is a child process: its pipes and its end.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::process::ChildStdout;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::launch::Launch;
use super::output::Output;
use super::switchboard::Switchboard;
use crate::config::ChildConfig;
use crate::support::error::{Context, Error, Result};
use crate::support::limits;
use crate::wire::{self, Line, LineReader, LineWriter, Outline, Unreadable};

/// How long a child gets after its input ends, and again after SIGTERM. Clients give us two seconds in all.
const GRACE: Duration = Duration::from_millis(700);
/// How long to go on reading from a child that has exited, in case a grandchild holds its pipes.
const LAST_WORDS: Duration = Duration::from_millis(200);
const CLEAN_COPY_PATIENCE: Duration = Duration::from_secs(1);

/// Dropping it also stops the process, without waiting.
pub(super) struct Child {
    wanted: Option<DropGuard>,
    watcher: Option<JoinHandle<()>>,
}

impl Child {
    pub(super) fn start(name: &str, config: &ChildConfig, board: Arc<Switchboard>) -> Result<(Self, Pipes)> {
        let launch = Launch::resolve(config)?;
        let mut command = launch.command()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        // A group, so that whatever a launcher starts is stopped with it.
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut process = command.wrap(KillOnDrop).spawn().context("cannot start it")?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin().take(), process.stdout().take(), process.stderr().take())
        else {
            return Err(Error::new("cannot open its pipes"));
        };
        let output = Arc::new(Output::new(name, launch.secrets));
        let (unwanted, gone) = (CancellationToken::new(), CancellationToken::new());
        let pipes = Pipes {
            reader: LineReader::new(stdout, limits::MESSAGE_BYTES),
            writer: Some(LineWriter::new(stdin, |_| None)),
            board: board.clone(),
            output: output.clone(),
            unwanted: unwanted.clone(),
            gone: gone.clone(),
        };
        let wanted = unwanted.clone().drop_guard();
        let watcher = tokio::spawn(async move {
            let logging = tokio::spawn(output.clone().log_stderr(stderr));
            let status = wait_or_stop(&mut *process, &unwanted).await;
            // What a launcher leaves behind may still be saving its work, and holds stderr until it has.
            terminate(&*process);
            let _ = timeout(LAST_WORDS, logging).await;
            let _ = process.start_kill();
            let _ = timeout(GRACE, process.inner_mut().wait()).await;
            board.lose(output.epitaph(&status));
            sleep(if unwanted.is_cancelled() { Duration::ZERO } else { LAST_WORDS }).await;
            gone.cancel();
        });
        Ok((Self { wanted: Some(wanted), watcher: Some(watcher) }, pipes))
    }

    pub(super) async fn wait_until_stopped(&mut self) {
        self.wanted = None;
        if let Some(watcher) = &mut self.watcher {
            let _ = watcher.await;
        }
        self.watcher = None;
    }

    pub(super) async fn stop(mut self) {
        self.wait_until_stopped().await;
    }
}

/// Asks its whole process group to end.
fn terminate(_process: &dyn ChildWrapper) {
    #[cfg(unix)]
    {
        const SIGTERM: i32 = 15;
        let _ = _process.signal(SIGTERM);
    }
}

/// Returns how it ended, unless it outlasts both graces.
async fn wait_or_stop(process: &mut dyn ChildWrapper, unwanted: &CancellationToken) -> String {
    let mut status = unwanted.run_until_cancelled(process.inner_mut().wait()).await;
    if status.is_none() {
        status = timeout(GRACE, process.inner_mut().wait()).await.ok();
    }
    if status.is_none() {
        terminate(process);
        status = timeout(GRACE, process.inner_mut().wait()).await.ok();
    }
    match status {
        Some(Ok(status)) => format!("it exited ({status})"),
        _ => "it was stopped".to_owned(),
    }
}

pub(super) struct Pipes {
    reader: LineReader<ChildStdout>,
    writer: Option<LineWriter>,
    board: Arc<Switchboard>,
    output: Arc<Output>,
    unwanted: CancellationToken,
    gone: CancellationToken,
}

impl Pipes {
    /// A `print` with no line break buries the next reply. A debug copy of a reply looks the same, so the call fails
    /// only if no readable one follows.
    fn noise(&self, line: &[u8]) {
        self.output.log("stdout", line);
        let buried = Outline::of(memchr::memchr(b'{', line).map_or(&[], |start| &line[start..]));
        if buried.is_reply() && buried.is_answer() && buried.id.is_some() {
            let board = self.board.clone();
            tokio::spawn(async move {
                sleep(CLEAN_COPY_PATIENCE).await;
                board.garbled(buried.id.as_ref(), "its reply cannot be read: other output is on the same line".into());
            });
        }
    }

    fn unreadable(&mut self, outline: &Outline, problem: &Unreadable) {
        tracing::warn!("upstream '{}' sent a message that was dropped: {problem}", self.output.name);
        match (&outline.id, &mut self.writer) {
            (Some(id), Some(writer)) if outline.is_request() => {
                drop(writer.send(&ClientJsonRpcMessage::error(problem.clone().into(), Some(id.clone()))))
            }
            (id, _) if outline.is_reply() => {
                self.board.garbled(id.as_ref(), format!("its reply cannot be read: {problem}"))
            }
            _ => {}
        }
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = self.writer.as_mut().map(|writer| writer.send(&message));
        async { sent.ok_or(io::ErrorKind::BrokenPipe)?.await }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = tokio::select! {
                biased;
                line = self.reader.next() => line,
                () = self.gone.cancelled() => None,
            };
            match line {
                Some(Line::Whole(line)) => match wire::from_upstream(&line) {
                    Ok(message) => return Some(message),
                    Err(problem) => match Outline::of(&line) {
                        outline if outline.is_reply() || outline.is_request() => self.unreadable(&outline, &problem),
                        _ => self.noise(&line),
                    },
                },
                Some(Line::TooLong(outline)) => self.unreadable(&outline, &Unreadable::TooLong),
                None => {
                    // A process that has closed its output is of no use, even if it lives on.
                    self.unwanted.cancel();
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.writer = None;
        // A child that prints as it ends must not die of a broken pipe.
        while let Some(Some(_)) = self.gone.run_until_cancelled(self.reader.next()).await {}
        Ok(())
    }
}
