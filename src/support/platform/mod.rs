//! What differs between operating systems.
//!
//! `unix/` and `windows/` have the same functions, and only one of them is compiled. What needs no system call is asked
//! of a [`System`], so that the ways of every system can be tested on any of them.

mod own_folders;
mod system;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub(crate) use own_folders::{own_config_folder, own_state_folder};
pub(crate) use system::System;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;
