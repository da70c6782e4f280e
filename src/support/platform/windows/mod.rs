//! Windows. The file of the same name in `unix/` says what each function is for.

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
