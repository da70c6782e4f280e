//! Linux and macOS.

mod desktop;
mod files;
mod processes;
mod sockets;
mod streams;

pub(crate) use desktop::*;
pub(crate) use files::*;
pub(crate) use processes::*;
pub(crate) use sockets::*;
pub(crate) use streams::*;
