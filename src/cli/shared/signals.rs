//! The signals that a running gateway obeys.

use crate::support::error::Result;

pub(crate) enum Signal {
    #[cfg_attr(not(unix), expect(dead_code))]
    Reload,
    Stop,
}

#[cfg(unix)]
pub(crate) struct Signals([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    pub(crate) fn new() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};

        let listen = |kind| crate::support::error::Context::context(signal(kind), "cannot listen for signals");
        // SIGXFSZ would end us. Once it has a handler, a write past `ulimit -f` just fails.
        drop(listen(SignalKind::from_raw(nix::libc::SIGXFSZ))?);
        Ok(Self([listen(SignalKind::hangup())?, listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?]))
    }

    pub(crate) async fn next(&mut self) -> Signal {
        let [hangup, terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = hangup.recv() => Signal::Reload,
            _ = terminate.recv() => Signal::Stop,
            _ = interrupt.recv() => Signal::Stop,
        }
    }
}

#[cfg(not(unix))]
pub(crate) struct Signals;

#[cfg(not(unix))]
impl Signals {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self)
    }

    pub(crate) async fn next(&mut self) -> Signal {
        let _ = tokio::signal::ctrl_c().await;
        Signal::Stop
    }
}
