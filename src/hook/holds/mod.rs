//! Gets core's verdict on a call, and matches a repeated call with the hold that it raised.
//!
//! `life` says what happens next to a call, and `driver` does it. `index` remembers core's holds, which `scan`
//! and `catching_up` read. `rejections` keeps it up to date with what people have rejected.

mod catching_up;
mod driver;
mod index;
mod judge;
pub(super) mod known_hold;
mod life;
mod near_miss;
mod rejections;
mod scan;
mod terms;
#[cfg(test)]
mod tests;
mod tracker;

pub(crate) use judge::Judge;
