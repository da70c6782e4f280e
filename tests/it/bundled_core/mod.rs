//! The bundled core, through `reeflex-mcp core`.

mod budgets;
mod durability;
mod holds;
mod policy;
pub mod served;
mod serving;
