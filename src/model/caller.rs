//! Who is calling, and what they may see.

use std::sync::Arc;

use crate::config::{Filter, Filters, ResourceFilter};
use crate::decision::Agent;

#[derive(Debug)]
pub(crate) struct Caller {
    pub agent: Agent,
    /// Those that its JWT lists, sorted.
    pub groups: Arc<[String]>,
    pub tools: Filter,
    pub prompts: Filter,
    pub resources: ResourceFilter,
    /// It proved who it is with a token.
    pub is_authenticated: bool,
    /// If that token is a JWT, the other issuers that the gateway trusts. None of them may be shown it.
    pub rival_issuers: Option<Vec<String>>,
    /// Other identities can call this gateway too.
    pub has_rivals: bool,
}

impl Caller {
    /// One that is alone, and has shown no token.
    pub(crate) fn new(agent: Agent, Filters { tools, prompts, resources }: Filters) -> Self {
        let (groups, is_authenticated, rival_issuers, has_rivals) = Default::default();
        Self { agent, groups, tools, prompts, resources, is_authenticated, rival_issuers, has_rivals }
    }

    /// Whose share of each limit its requests count against. A caller with no rivals may have it all.
    pub(crate) fn shareholder(&self) -> Option<&str> {
        self.has_rivals.then_some(&self.agent.id)
    }
}
