//! Puts a large future on the heap without copying it.

use std::pin::Pin;

/// `Box::pin` builds a future on the stack and then copies all of it, though little of it is in use before its first poll.
#[inline(always)]
pub(crate) fn boxed<F: Future>(make: impl FnOnce() -> F) -> Pin<Box<F>> {
    Box::into_pin(Box::write(Box::new_uninit(), make()))
}
