//! The cores that this user's gateways ask, as commands find them, open them and report on them.
//!
//! Each gateway gives one of the `leads`. `Cores` merges those into one `CoreChoice` for each distinct core.

mod all;
mod choice;
mod freeze_reach;
mod leads;
mod report;

pub(crate) use all::{Answered, Cores};
pub(crate) use choice::CoreChoice;
pub(crate) use freeze_reach::FreezeReach;
pub(crate) use report::{BudgetReport, CORE_PATIENCE, CoreReport, FreezeReport};
