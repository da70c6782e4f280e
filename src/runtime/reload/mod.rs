//! Reloading. `loaded` reads the config and its files once nobody is saving them, and `apply` puts them in force.
//!
//! The other files each name the protections that the new version takes away.

mod apply;
mod core;
mod loaded;
mod mappings;
mod rules;
mod settings;
mod stillness;

pub use self::apply::Reloaded;
#[cfg(feature = "local-core")]
pub(crate) use self::core::CoreSetup;
pub(super) use self::loaded::{Basis, Loaded};
