//! What a newcomer runs first.

mod rehearsals;
mod wrap;
