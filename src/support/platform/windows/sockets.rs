//! Listening sockets.

use std::io;

/// Sockets have no limit of their own.
pub(crate) fn raise_descriptor_limit(wanted: usize) -> usize {
    wanted
}

/// That is the default, and `SO_REUSEADDR` would let another program take the port.
pub(crate) fn allow_quick_rebind(_: &tokio::net::TcpSocket) -> io::Result<()> {
    Ok(())
}

/// Only Linux can filter a listener's packets.
pub(crate) fn handshake_stopper(_: &tokio::net::TcpListener) -> impl FnOnce() + use<> {
    || ()
}
