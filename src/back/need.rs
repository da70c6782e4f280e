//! Which upstreams a request may go to. A caller's own session or child is opened, and kept open, only for those.

use super::lists::listing::Listing;
use super::member::Member;
use crate::model::Caller;

#[derive(Clone, Copy)]
pub(crate) enum Need<'a> {
    /// It concerns whichever are open.
    Nothing,
    Everything,
    /// By the name that the client gave.
    Tool(&'a str),
    Tools,
    Items(Listing),
    Upstream(&'a str),
}

impl Need<'_> {
    pub(super) fn covers(self, member: &Member, caller: &Caller) -> bool {
        let prefix = || member.full_name("");
        match self {
            Self::Nothing => false,
            Self::Everything => true,
            Self::Tool(name) => member.may_own(name) && caller.tools.may_admit_under(&prefix()),
            Self::Tools => caller.tools.may_admit_under(&prefix()),
            Self::Items(Listing::Prompts) => caller.prompts.may_admit_under(&prefix()),
            Self::Items(Listing::Resources | Listing::Templates) => caller.resources.may_admit_any(),
            Self::Upstream(name) => member.config.name == name,
        }
    }
}
