//! The bundled core: reeflex-core's contract, on Rego and a database.
//!
//! `decide` holds the rules, as pure functions. A `store` loads what they need and commits what they write.
//! `service` joins the two, and `server` puts that on HTTP. Only `policy` is in every build, because `tools`
//! and `explain` ask it for verdicts.

#[cfg(feature = "local-core")]
mod decide;
#[cfg(feature = "local-core")]
mod failure;
pub(crate) mod policy;
#[cfg(feature = "local-core")]
pub(crate) mod server;
#[cfg(feature = "local-core")]
mod service;
#[cfg(feature = "local-core")]
mod settings;
#[cfg(feature = "local-core")]
mod store;

#[cfg(feature = "local-core")]
pub(crate) use self::{
    service::LocalCore,
    settings::Settings,
    store::{Freeze, Opening},
};
