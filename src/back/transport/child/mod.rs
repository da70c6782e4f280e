//! An upstream that is a child process: its start and its end.

mod launch;
mod output;
mod pipes;
mod search;

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use self::launch::Launch;
use self::output::Output;
use self::pipes::{ExitSignals, Pipes};
use super::interface::{Opened, Process, Transport};
use crate::back::switchboard::Switchboard;
use crate::config::ChildConfig;
use crate::oauth::CallerToken;
use crate::support::error::{Context, Error, Result};
use crate::support::platform::{ask_group_to_end, end_with_this_process, start_in_own_group};
use crate::support::spawn::spawn;

/// How long a child gets after its input ends, and again after SIGTERM. Clients give us two seconds in all.
const GRACE: Duration = Duration::from_millis(700);
/// How long to go on reading from a child that has exited, in case a grandchild holds its pipes.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub(super) struct ChildTransport(pub ChildConfig);

impl Transport for ChildTransport {
    fn check_variables(&self) -> Result<()> {
        Launch::resolve(&self.0).map(drop)
    }

    fn is_process(&self) -> bool {
        true
    }

    fn fork(&self, _: Option<CallerToken>) -> Box<dyn Transport> {
        Box::new(Self(self.0.clone()))
    }

    fn open(&self, board: Arc<Switchboard>) -> Result<Opened> {
        let launch = Launch::resolve(&self.0)?;
        let mut command = launch.command()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        start_in_own_group(&mut command);
        end_with_this_process(&mut command);
        let mut process = command.wrap(KillOnDrop).spawn().context("cannot start it")?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin().take(), process.stdout().take(), process.stderr().take())
        else {
            return Err(Error::new("cannot open its pipes"));
        };
        let output = Arc::new(Output::new(&board.upstream, launch.secrets));
        let (unwanted, gone) = (CancellationToken::new(), CancellationToken::new());
        let signals = ExitSignals { unwanted: unwanted.clone(), gone: gone.clone() };
        let channel = Arc::new(Pipes::new(stdin, stdout, board.clone(), output.clone(), signals));
        let wanted = unwanted.clone().drop_guard();
        let watcher = spawn(async move {
            let logging = spawn(output.clone().log_stderr(stderr));
            let status = wait_or_stop(&mut *process, &unwanted).await;
            // What a launcher leaves behind may still be saving its work, and holds stderr until it has.
            ask_group_to_end(&*process);
            let _ = timeout(LAST_WORDS, logging).await;
            let _ = process.start_kill();
            let _ = timeout(GRACE, process.inner_mut().wait()).await;
            board.lose(output.epitaph(&status));
            sleep(if unwanted.is_cancelled() { Duration::ZERO } else { LAST_WORDS }).await;
            gone.cancel();
        });
        Ok(Opened { channel, process: Some(Process::new(wanted, watcher)) })
    }
}

/// Returns how it ended, unless it outlasts both graces.
async fn wait_or_stop(process: &mut dyn ChildWrapper, unwanted: &CancellationToken) -> String {
    let mut status = unwanted.run_until_cancelled(process.inner_mut().wait()).await;
    if status.is_none() {
        status = timeout(GRACE, process.inner_mut().wait()).await.ok();
    }
    if status.is_none() {
        ask_group_to_end(process);
        status = timeout(GRACE, process.inner_mut().wait()).await.ok();
    }
    match status {
        Some(Ok(status)) => format!("it exited ({status})"),
        _ => "it was stopped".to_owned(),
    }
}
