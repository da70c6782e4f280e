//! Listening sockets, and how many descriptors may be open.

use std::io;

use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// Raises the soft limit on open descriptors towards `wanted`. Returns the one that is in force.
pub(crate) fn raise_descriptor_limit(wanted: usize) -> usize {
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return wanted };
    let asked = hard.min(wanted as _).max(soft);
    let granted = if setrlimit(Resource::RLIMIT_NOFILE, asked, hard).is_ok() { asked } else { soft };
    granted.min(1 << 20) as usize
}

/// Lets a restarted server listen while the last one's connections are still closing.
pub(crate) fn allow_quick_rebind(socket: &tokio::net::TcpSocket) -> io::Result<()> {
    socket.set_reuseaddr(true)
}

/// Gives a function that makes the listener ignore new handshakes, while those under way still finish.
///
/// A client that is halfway through its handshake when a listener closes sends its request, and is reset. One that is
/// ignored tries again a second later, and is then refused before it has sent anything.
#[cfg(target_os = "linux")]
pub(crate) fn handshake_stopper(listener: &tokio::net::TcpListener) -> impl FnOnce() + use<> {
    use nix::libc::{BPF_ABS, BPF_B, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET};
    use socket2::{SockFilter, SockRef};

    const OFFSET_OF_TCP_FLAGS: u32 = 13;
    const SYN: u32 = 0x02;
    let drop_syn = [
        SockFilter::new((BPF_LD | BPF_B | BPF_ABS) as u16, 0, 0, OFFSET_OF_TCP_FLAGS),
        SockFilter::new((BPF_JMP | BPF_JSET | BPF_K) as u16, 0, 1, SYN),
        // A filter returns how many of the packet's bytes to keep.
        SockFilter::new((BPF_RET | BPF_K) as u16, 0, 0, 0),
        SockFilter::new((BPF_RET | BPF_K) as u16, 0, 0, u32::MAX),
    ];
    let socket = SockRef::from(listener).try_clone();
    move || drop(socket.and_then(|socket| socket.attach_filter(&drop_syn)))
}

/// Only Linux can filter a listener's packets.
#[cfg(not(target_os = "linux"))]
pub(crate) fn handshake_stopper(_: &tokio::net::TcpListener) -> impl FnOnce() + use<> {
    || ()
}
