//! Starting upstreams, reaching them, and keeping them alive.

mod boot;
mod children;
#[cfg(unix)]
mod descendants;
mod launching;
mod plain_server;
mod reaching;
mod sessions;
