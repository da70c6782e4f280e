//! The few types that the front and the back share.

mod arrival;
mod audience;
mod call;
mod caller;
mod client;
mod failure;
mod log_level;
mod mask;
mod questions;
mod task;

pub(crate) use arrival::ArrivalNumber;
pub(crate) use audience::{Announcement, Audience, Declaration, List, Listener, Membership, SoleClient};
pub(crate) use call::{Destination, RoutedCall, TaskPart, ToolCall};
pub(crate) use caller::Caller;
pub(crate) use client::{APPS, Client, Era, PROTOCOL_META, TASKS};
pub(crate) use failure::Failure;
pub(crate) use log_level::LogLevel;
pub(crate) use mask::Mask;
pub(crate) use questions::OpenQuestions;
pub(crate) use task::{Task, TaskTerms};
