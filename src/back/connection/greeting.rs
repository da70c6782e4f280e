//! How the gateway introduces itself to an upstream: which era it tries first, and what it says it can do.

use rmcp::model::{ClientCapabilities, ServerPeerInfo};
use serde_json::{Map, Value, json};

use crate::model::{APPS, Audience, Declaration, Era};
use crate::wire::bridge::ProtocolVersion;

#[derive(Clone, PartialEq)]
pub(in crate::back) struct Greeting {
    pub tries_modern_first: bool,
    capabilities: Map<String, Value>,
}

impl Greeting {
    /// A process speaks one era, so `has_a_choice` says that it may follow the client's.
    ///
    /// An upstream may define its tools differently for another era or for an extension. So a pinned one is told of
    /// neither, as it was not when `pin` listed it.
    pub(in crate::back) fn new(audience: &Audience, has_a_choice: bool, is_pinned: bool) -> Self {
        let declared = audience.declared.borrow();
        let mut capabilities = match (&*declared, &audience.sole) {
            (Some(Declaration { capabilities: Some(own), .. }), _) => own.view().typed().map(relayable),
            // The client has not spoken in time, so nothing is promised for it.
            (None, Some(_)) => None,
            (_, sole) => Some(of_any_client(sole.is_some())),
        }
        .unwrap_or_default();
        if is_pinned {
            capabilities.shift_remove("extensions");
        }
        let is_modern = declared.as_ref().is_some_and(|declared| declared.era == Era::Modern);
        Self { tries_modern_first: is_modern && has_a_choice && !is_pinned, capabilities }
    }

    pub(in crate::back) fn capabilities(&self) -> ClientCapabilities {
        serde_json::from_value(self.capabilities.clone().into()).unwrap_or_default()
    }

    /// The same with no settings and no extensions, for a server that rejects what its revision does not define.
    /// `None` if that changes nothing.
    pub(in crate::back) fn plain(&self) -> Option<Self> {
        let known = ["elicitation", "roots", "sampling"].into_iter().filter(|it| self.capabilities.contains_key(*it));
        let capabilities = known.map(|feature| (feature.to_owned(), json!({}))).collect();
        Some(Self { capabilities, ..*self }).filter(|plain| plain != self)
    }

    /// Whether `wanted` would lead to the connection that this greeting led to.
    pub(super) fn serves_as(&self, wanted: &Self, server: &ServerPeerInfo) -> bool {
        let is_the_right_era = match (self.tries_modern_first, wanted.tries_modern_first) {
            (false, true) => !may_speak_both_eras(server),
            (true, false) => server.protocol_version.has_initialize(),
            _ => true,
        };
        is_the_right_era && self.capabilities == wanted.capabilities
    }
}

/// A server that knows the modern revision agrees to the last legacy one.
pub(in crate::back) fn may_speak_both_eras(server: &ServerPeerInfo) -> bool {
    server.protocol_version == ProtocolVersion::LATEST_WITH_INITIALIZE
}

/// Roots would be those of one client for all. A command that only lists tools poses as a stdio client with no pages.
fn of_any_client(is_sole: bool) -> Map<String, Value> {
    let mut all = Map::new();
    all.insert("sampling".into(), json!({"tools": {}}));
    all.insert("elicitation".into(), json!({"form": {}, "url": {}}));
    match is_sole {
        true => all.insert("roots".into(), json!({"listChanged": true})),
        false => all.insert("extensions".into(), json!({APPS: {"mimeTypes": ["text/html;profile=mcp-app"]}})),
    };
    all
}

fn relayable(mut capabilities: Map<String, Value>) -> Map<String, Value> {
    // The list would show one upstream the tasks of another.
    capabilities.get_mut("tasks").and_then(Value::as_object_mut).map(|tasks| tasks.shift_remove("list"));
    // One that is malformed must not cost the others.
    capabilities.retain(|name, settings| serde_json::from_value::<ClientCapabilities>(json!({name: settings})).is_ok());
    capabilities
}
