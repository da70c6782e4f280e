//! The Rego policy that gives verdicts: the base one, or an operator's own.

mod budgets;
mod engine;
#[cfg(feature = "local-core")]
mod folder;
mod preview;

#[cfg(feature = "local-core")]
pub(crate) use self::{budgets::Budgets, engine::Policy, folder::load_folder};
pub(crate) use preview::preview_verdict;
