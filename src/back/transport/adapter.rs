//! Presents any of our channels to rmcp as one of its transports.

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};

use super::fault::Fault;
use super::interface::Channel;
use crate::back::switchboard::Inbox;

pub(in crate::back) struct Adapter {
    pub channel: Box<dyn Channel>,
    pub inbox: Inbox,
}

impl rmcp::transport::Transport<RoleClient> for Adapter {
    type Error = Fault;

    fn send(&mut self, frame: ClientJsonRpcMessage) -> impl Future<Output = Result<(), Fault>> + Send + 'static {
        self.channel.send(frame)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        tokio::select! {
            // What was read before the connection ended must still be delivered.
            biased;
            Some(frame) = self.inbox.recv() => Some(frame),
            frame = self.channel.receive() => frame.or_else(|| self.inbox.try_recv().ok()),
        }
    }

    async fn close(&mut self) -> Result<(), Fault> {
        self.inbox.close();
        self.channel.close().await;
        Ok(())
    }
}
