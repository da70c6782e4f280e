//! The console events that this process gets, its clock, and the start and end of its children.

use std::ffi::OsStr;
use std::io;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

/// The child gets a console of its own that is never shown, so no window flashes, and Ctrl-C reaches only us.
pub(super) const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Where the system and the user's folders are. Without them Node cannot open a socket, and npm cannot run a script.
const INHERITED_VARIABLES: &str = "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE
    PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR";

/// No signal means "reload" here.
pub(crate) fn reload_requests() -> io::Result<BoxStream<'static, ()>> {
    Ok(stream::pending().boxed())
}

/// Ctrl-C, Ctrl-Break, and the closing of our console.
pub(crate) fn stop_requests() -> io::Result<BoxStream<'static, ()>> {
    let (mut interrupts, mut breaks, mut closings) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    let requests = stream::select_all([
        stream::poll_fn(move |context| interrupts.poll_recv(context)).boxed(),
        stream::poll_fn(move |context| breaks.poll_recv(context)).boxed(),
        stream::poll_fn(move |context| closings.poll_recv(context)).boxed(),
    ]);
    Ok(requests.boxed())
}

/// There is no such limit.
pub(crate) fn survive_file_size_limit() -> io::Result<()> {
    Ok(())
}

/// `Instant` goes on here while the machine sleeps.
pub(crate) fn uptime() -> Duration {
    static FIRST_ASKED: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    FIRST_ASKED.elapsed()
}

pub(crate) fn is_inherited_variable(name: &OsStr) -> bool {
    INHERITED_VARIABLES.split_whitespace().any(|inherited| name.eq_ignore_ascii_case(inherited))
}

pub(crate) fn start_in_own_group(command: &mut CommandWrap) {
    command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(JobObject);
}

/// The job ends its processes when our handle to it closes.
pub(crate) fn end_with_this_process(_: &mut CommandWrap) {}

/// A job can only be killed, which comes next.
pub(crate) fn ask_group_to_end(_: &dyn ChildWrapper) {}

/// There are no zombies.
pub(crate) async fn collect_orphans() {}
