//! Signing in to an upstream through a browser, by MCP's authorization specification.
//!
//! A person's `login` runs `flow`, which leaves a `record` in the `store`. Gateways use and renew it through `sign_in`,
//! and note there what the server has asked for, so that the next `login` can ask for that.

mod account;
mod callback;
mod challenge;
mod flow;
mod issuer;
mod reach;
mod record;
mod registration;
mod resource;
mod sign_in;
mod store;

pub(crate) use account::{Account, SignedOut};
pub(crate) use flow::Authorization;
pub(crate) use record::{Standing, State};
pub(crate) use sign_in::SignIn;
pub(crate) use store::folder_in;
