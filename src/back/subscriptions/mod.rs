//! Keeps an upstream telling us of changes, to its lists and to the resources that clients watch.

pub(super) mod listen;
mod subscribing;
pub(super) mod subscription;
