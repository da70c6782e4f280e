//! The upstreams: connecting, supervising, and the catalog of their tools.
//!
//! A tool is called in one place, `Route::dispatch`, and only with a `Permit`.

mod catalog;
mod child;
mod connect;
mod connection;
mod http;
mod launch;
mod line;
mod listing;
mod method;
mod names;
mod output;
mod pending;
mod questions;
mod route;
mod subscription;
mod supervisor;
mod switchboard;
mod switched;
mod tool_result;
mod upstream;
mod upstreams;

pub(crate) use catalog::{Catalog, Entry};
pub(crate) use launch::check_variables;
pub(crate) use listing::Listing;
pub(crate) use method::Method;
pub(crate) use subscription::Subscription;
pub(crate) use supervisor::Supervision;
pub(crate) use upstream::Upstream;
pub(crate) use upstreams::{Member, Upstreams};
