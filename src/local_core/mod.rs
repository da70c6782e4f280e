//! The bundled core: reeflex-core's contract, on Rego and a database.
//!
//! `decide` holds the rules, as pure functions. A `store` loads what they need and commits what they write.
//! `service` joins the two, and `server` puts that on HTTP. The rules are in every build, because commands that
//! ask no core get their verdicts from them, through `dry_run`.
#![cfg_attr(not(feature = "local-core"), allow(dead_code, unused_imports))]

mod decide;
mod dry_run;
mod failure;
#[cfg(feature = "local-core")]
mod freeze_file;
pub(crate) mod policy;
#[cfg(feature = "local-core")]
pub(crate) mod server;
#[cfg(feature = "local-core")]
mod service;
mod settings;
#[cfg(feature = "local-core")]
mod store;

pub(crate) use self::decide::{Freeze, Gauge, SessionUse, is_actor};
pub(crate) use self::dry_run::DryRun;
pub(crate) use self::settings::{SQLITE_FILE, Settings};
#[cfg(feature = "local-core")]
pub(crate) use self::{
    service::LocalCore,
    store::{Copied, Opening},
};
