//! The operator's rules and the profile, matched against a call's class. Nothing here does I/O.
//!
//! A call is split into `items`. Each takes the first `rule` of the `rulebook` that matches, and the call gets the worst.

mod cause;
mod commands;
mod items;
mod kind;
#[cfg(test)]
mod on_each_system;
mod places;
mod profile;
mod proposal;
mod rule;
mod rulebook;
mod surroundings;
#[cfg(test)]
mod tests;
mod warnings;
mod written;

pub(crate) use cause::Cause;
pub(crate) use kind::KindOf;
pub(crate) use proposal::{Proposal, Proposals};
pub(crate) use rulebook::{Judgement, Origin, Rulebook};
pub(crate) use surroundings::{Protected, Surroundings, Workspace};
pub(crate) use warnings::Offered;
pub(crate) use written::WrittenRule;
