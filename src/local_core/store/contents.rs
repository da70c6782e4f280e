//! All that a store holds, as it passes from one to another.

use crate::decision::{Grant, Hold};
use crate::local_core::decide::{Charge, Freeze};

pub(super) enum Item {
    /// They come oldest first.
    Hold(Box<Hold>),
    Grant(Box<Grant>),
    Charge {
        session: String,
        charge: Charge,
    },
    /// Its times are Unix seconds.
    Extension {
        session: String,
        budget: String,
        created: i64,
        expires: i64,
    },
    Freeze(Freeze),
    /// Everything has been read.
    End,
}

#[derive(Default)]
pub(crate) struct Copied {
    pub holds: usize,
    pub grants: usize,
    pub charges: usize,
    pub is_frozen: bool,
}

impl Copied {
    pub(super) fn count(&mut self, item: &Item) {
        match item {
            Item::Hold(_) => self.holds += 1,
            Item::Grant(_) => self.grants += 1,
            Item::Charge { .. } => self.charges += 1,
            Item::Freeze(_) => self.is_frozen = true,
            Item::Extension { .. } | Item::End => {}
        }
    }
}
