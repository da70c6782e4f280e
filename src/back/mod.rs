//! The upstreams: connecting to them, keeping them connected, and calling their tools.
//!
//! From the outside in: [`Upstreams`] has one [`Member`] for each entry of the config. A member has an `Upstream`, which
//! outlives reloads and lost connections. While that is up it has a `Connection`, on which each request is an
//! `Exchange`. A `Transport` moves the bytes, and the `Switchboard` sorts those that come in.
//!
//! A tool is called in one place, [`Route::dispatch`], and only with a `Permit`.

mod calls;
mod catalog;
mod connection;
mod lists;
mod member;
mod method;
mod need;
mod stops;
mod subscriptions;
mod supervision;
mod switchboard;
mod transport;
mod upstream;
mod upstreams;
mod views;

pub(crate) use calls::route::Route;
pub(crate) use catalog::{Catalog, CatalogEntry};
pub(crate) use lists::listing::{Item, Listing};
pub(crate) use member::Member;
pub(crate) use method::Method;
pub(crate) use need::Need;
pub(crate) use stops::brake::{PlaceInOrder, Ticket};
pub(crate) use stops::lost::lost_stops;
pub(crate) use subscriptions::subscription::Subscription;
pub(crate) use supervision::supervisor::Supervision;
pub(crate) use transport::check_variables;
pub(crate) use upstream::tasks::TaskRequest;
pub(crate) use upstreams::Upstreams;
pub(crate) use views::Urgency;
