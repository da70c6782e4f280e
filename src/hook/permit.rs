//! The right to run one call, once.

use crate::model::{Mask, ToolCall};

/// Only the hook can make one, and dispatching uses it up. It holds the very bytes that were judged.
pub(crate) struct Permit {
    pub(super) upstream: String,
    pub(super) call: ToolCall,
    pub(super) mask: Option<Mask>,
}

impl Permit {
    /// The call to send, and the mask for what it returns. `None` if it was given for another upstream or tool.
    pub(crate) fn redeem(self, upstream: &str, tool: &str) -> Option<(ToolCall, Option<Mask>)> {
        (self.upstream == upstream && self.call.name == tool).then_some((self.call, self.mask))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_permit_cannot_be_spent_elsewhere() {
        let call = ToolCall { name: "read".into(), ..ToolCall::default() };
        let permit = || Permit { upstream: "dev".into(), call: call.clone(), mask: None };
        assert!(permit().redeem("dev", "read").is_some());
        assert!(permit().redeem("prod", "read").is_none());
        assert!(permit().redeem("dev", "erase").is_none());
    }
}
