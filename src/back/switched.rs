//! A transport whose traffic passes the switchboard.

use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;

use super::switchboard::{Inbox, Switchboard};

pub(super) struct Switched<T> {
    inner: T,
    board: Arc<Switchboard>,
    inbox: Inbox,
}

impl<T> Switched<T> {
    pub(super) fn new(inner: T, board: Arc<Switchboard>, inbox: Inbox) -> Self {
        Self { inner, board, inbox }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Switched<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        mut message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.board.sending(&mut message);
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            tokio::select! {
                biased;
                Some(sorted) = self.inbox.recv() => return Some(sorted),
                message = self.inner.receive() => {
                    if let Some(sorted) = self.board.sort(message?, None) {
                        return Some(sorted);
                    }
                }
            }
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
