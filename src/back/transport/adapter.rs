//! Presents any of our channels to rmcp as one of its transports.

use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};

use super::fault::Fault;
use super::interface::Channel;
use crate::back::switchboard::{Inbox, Switchboard};

pub(in crate::back) struct Adapter {
    pub channel: Arc<dyn Channel>,
    pub board: Arc<Switchboard>,
    pub inbox: Inbox,
}

impl rmcp::transport::Transport<RoleClient> for Adapter {
    type Error = Fault;

    fn send(&mut self, frame: ClientJsonRpcMessage) -> impl Future<Output = Result<(), Fault>> + Send + 'static {
        self.channel.send(frame.into())
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let frame = tokio::select! {
                // What was read before the connection ended must still be delivered.
                biased;
                Some(frame) = self.inbox.recv() => Some(frame),
                frame = self.channel.receive() => frame.or_else(|| self.inbox.try_recv().ok()),
            };
            match frame {
                Some(frame) if self.board.takes(&frame) => {}
                Some(frame) => return Some(frame),
                None => {
                    self.board.hang_up();
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> Result<(), Fault> {
        self.board.hang_up();
        self.inbox.close();
        self.channel.close().await;
        Ok(())
    }
}
