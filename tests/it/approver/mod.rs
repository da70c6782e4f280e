//! The approver's tools: `holds`, `freeze` and `console`.

mod console;
mod freeze;
mod holds;
mod remote;
