//! The signals that this process gets, its clock, and the start and end of its children.

use std::ffi::OsStr;
use std::io;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use nix::libc;
use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessGroup};
use tokio::signal::unix::{SignalKind, signal};

/// SIGHUP.
pub(crate) fn reload_requests() -> io::Result<BoxStream<'static, ()>> {
    arrivals_of(SignalKind::hangup())
}

/// SIGTERM and SIGINT.
pub(crate) fn stop_requests() -> io::Result<BoxStream<'static, ()>> {
    Ok(stream::select(arrivals_of(SignalKind::terminate())?, arrivals_of(SignalKind::interrupt())?).boxed())
}

/// SIGXFSZ would end us. Once it has a handler, a write past `ulimit -f` just fails.
pub(crate) fn survive_file_size_limit() -> io::Result<()> {
    signal(SignalKind::from_raw(libc::SIGXFSZ)).map(drop)
}

fn arrivals_of(kind: SignalKind) -> io::Result<BoxStream<'static, ()>> {
    let mut listener = signal(kind)?;
    Ok(stream::poll_fn(move |context| listener.poll_recv(context)).boxed())
}

/// A clock that never goes back, and that unlike `Instant` goes on while the machine sleeps.
pub(crate) fn uptime() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = nix::time::ClockId::CLOCK_BOOTTIME;
    #[cfg(not(target_os = "linux"))]
    let clock = nix::time::ClockId::CLOCK_MONOTONIC;
    clock.now().map(Duration::from).unwrap_or_default()
}

/// Whether a child gets this variable of ours without asking for it.
pub(crate) fn is_inherited_variable(name: &OsStr) -> bool {
    ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"].iter().any(|inherited| name == *inherited)
}

/// Gives the child a process group, so that whatever a launcher starts is stopped with it.
pub(crate) fn start_in_own_group(command: &mut CommandWrap) {
    command.wrap(ProcessGroup::leader());
}

/// Has Linux send the child SIGTERM if we are killed.
///
/// The signal follows the end of the thread that starts the child, and only the main one is sure to last as we do.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux can do it"))]
pub(crate) fn end_with_this_process(command: &mut CommandWrap) {
    #[cfg(target_os = "linux")]
    if nix::unistd::gettid() == nix::unistd::getpid() {
        command.wrap(process_wrap::tokio::PropagateThreadDeath::default());
    }
}

/// Sends SIGTERM to the child's whole group.
pub(crate) fn ask_group_to_end(child: &dyn ChildWrapper) {
    let _ = child.signal(libc::SIGTERM);
}

/// As PID 1 we inherit every orphan, and each stays a zombie until we collect it. Otherwise this returns at once.
pub(crate) async fn collect_orphans() {
    #[cfg(target_os = "linux")]
    if std::process::id() == 1
        && let Ok(mut exits) = signal(SignalKind::child())
    {
        use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};

        let only_look = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
        loop {
            while let Some(ended) = waitid(Id::All, only_look).ok().and_then(|status| status.pid()) {
                // It may be a child of our own. In two turns of the runtime, the task that awaits it has its status.
                for _ in 0..2 {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
                let _ = waitpid(ended, Some(WaitPidFlag::WNOHANG));
            }
            if exits.recv().await.is_none() {
                return;
            }
        }
    }
}
