//! The ids that clients get for tasks, and what they are shown of a task.
//!
//! The gateway keeps no list of tasks. An id carries the upstream's own id and the terms of the call, and is signed for
//! the caller. So only that caller can use it, and cannot take an obligation off it.

mod key;
mod signed_id;
mod view;

pub(crate) use key::TaskKey;
pub(crate) use view::TaskView;
