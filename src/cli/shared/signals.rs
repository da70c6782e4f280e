//! The signals that a running gateway obeys.

use futures::stream::{self, BoxStream, StreamExt};

use crate::support::error::{Context, Result};
use crate::support::platform;

pub(crate) enum Signal {
    Reload,
    Stop,
}

pub(crate) struct Signals(BoxStream<'static, Signal>);

impl Signals {
    pub(crate) fn new() -> Result<Self> {
        const ATTEMPT: &str = "cannot listen for signals";
        platform::survive_file_size_limit().context(ATTEMPT)?;
        let reloads = platform::reload_requests().context(ATTEMPT)?.map(|()| Signal::Reload);
        let stops = platform::stop_requests().context(ATTEMPT)?.map(|()| Signal::Stop);
        Ok(Self(stream::select(reloads, stops).boxed()))
    }

    pub(crate) async fn next(&mut self) -> Signal {
        self.0.next().await.unwrap_or(Signal::Stop)
    }
}
