//! Starts upstreams and keeps them connected.
//!
//! Each `Upstream` has one `supervisor` task, which tries to `connect` and then serves that connection until it is lost.
//! One server can have several: the one that the config names, a `twin` for modern clients, and those of its `callers`.

pub(super) mod callers;
mod connect;
mod greetings;
mod phases;
mod sign_in;
mod succession;
pub(super) mod supervisor;
mod twin;
