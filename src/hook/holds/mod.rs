//! Core's verdict on a call, and the holds that a repeated call is matched with.

pub(super) mod index;
mod judge;
mod retry;
mod scan;

pub(crate) use judge::Judge;
