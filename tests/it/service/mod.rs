//! The gateway as a service: who gets in, and how it is operated.

mod browsers;
mod claims;
mod clients;
mod credentials;
mod draining;
mod exchange;
mod exposure;
mod filters;
mod groups;
mod isolation;
pub mod issuer;
mod jwt;
pub(crate) mod library;
mod logs;
mod probes;
mod reload;
mod routes;
mod signals;
mod tls;
mod traces;
mod weakening;
pub mod web;
