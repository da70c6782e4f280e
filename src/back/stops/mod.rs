//! Stops: the tools, such as a robot's emergency stop, that are never refused and that no earlier call may follow.

pub(super) mod brake;
pub(super) mod lost;
pub(super) mod names;
