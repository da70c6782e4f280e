//! Tool calls. `route` finds the tool, `dispatch` sends the call, and the other files handle what only some calls need.

mod apps;
pub(super) mod conversations;
mod dispatch;
pub(super) mod links;
pub(super) mod route;
