//! Reads an upstream's lists, every page of them, within bounds.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{ErrorCode, JsonObject, Tool};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::connection::Connection;
use super::{Method, Upstream};
use crate::config::UpstreamConfig;
use crate::model::{Client, Failure};
use crate::support::limits;
use crate::support::text::clip;
use crate::wire::verbatim;

/// One slow upstream holds up a merged list for no longer than this.
const LIST_PATIENCE: Duration = Duration::from_secs(10);
/// How long a merged list waits for an upstream that is coming straight back.
const RESTART_PATIENCE: Duration = Duration::from_secs(2);
/// The most resources, templates or prompts that are read from one upstream.
const MAX_ITEMS: usize = 100_000;
/// Fresh cursors that lead to nothing new must end too.
const MAX_IDLE_PAGES: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listing {
    Prompts,
    Resources,
    Templates,
}

impl Listing {
    /// The field of a result that holds the items.
    pub(crate) fn field(self) -> &'static str {
        ["prompts", "resources", "resourceTemplates"][self as usize]
    }

    /// The field of an item that identifies it.
    pub(crate) fn key(self) -> &'static str {
        ["name", "uri", "uriTemplate"][self as usize]
    }

    fn method(self) -> Method {
        [Method::ListPrompts, Method::ListResources, Method::ListTemplates][self as usize]
    }
}

/// What an upstream last listed. It routes requests, and is kept while the upstream is down, so
/// that its names do not pass to another.
#[derive(Default)]
pub(super) struct Listings(Mutex<[Known; 3]>);

#[derive(Default, Clone)]
struct Known {
    items: Arc<[Value]>,
    current: bool,
}

impl Listings {
    pub(super) fn invalidate(&self, listings: &[Listing]) {
        listings.iter().for_each(|listing| self.0.lock()[*listing as usize].current = false);
    }

    pub(super) fn invalidate_all(&self) {
        self.invalidate(&[Listing::Prompts, Listing::Resources, Listing::Templates]);
    }
}

impl Upstream {
    pub(crate) fn offers(&self, listing: Listing) -> bool {
        self.info().is_some_and(|info| match listing {
            Listing::Prompts => info.capabilities.prompts.is_some(),
            Listing::Resources | Listing::Templates => info.capabilities.resources.is_some(),
        })
    }

    /// Asks now. `None` if it lacks the feature, is down or fails.
    pub(crate) async fn list(
        &self,
        listing: Listing,
        client: Option<&Arc<Client>>,
        limit: Duration,
    ) -> Option<Arc<[Value]>> {
        if !self.offers(listing) || !matches!(timeout(RESTART_PATIENCE, self.connection()).await, Ok(Ok(_))) {
            return None;
        }
        let limit = limit.min(LIST_PATIENCE);
        let page = async |params| self.relay(listing.method(), params, client, limit).await;
        let pages = timeout(limit, read_pages(page, listing.field(), MAX_ITEMS, &self.config.name)).await;
        let items = pages.unwrap_or(Err(Failure::TimedOut(limit))).inspect_err(|failure| {
            tracing::warn!("upstream '{}' is left out of {}: {failure}", self.config.name, listing.method().as_str());
        });
        let mut known = self.listings.0.lock();
        let known = &mut known[listing as usize];
        known.current = true;
        known.items = items.ok()?.into();
        Some(known.items.clone())
    }

    /// What it last listed, asking again only if that is known to be out of date.
    pub(crate) async fn known(&self, listing: Listing, limit: Duration) -> Arc<[Value]> {
        let Known { items, current } = self.listings.0.lock()[listing as usize].clone();
        if current { items } else { self.list(listing, None, limit).await.unwrap_or(items) }
    }
}

/// Stops after `max_items`, with one item more than that, so that the caller can tell.
async fn read_pages<F: Future<Output = Result<JsonObject, Failure>>>(
    page: impl Fn(JsonObject) -> F,
    field: &str,
    max_items: usize,
    upstream: &str,
) -> Result<Vec<Value>, Failure> {
    let (mut items, mut cursors, mut idle_pages, mut params) = (Vec::new(), HashSet::new(), 0, JsonObject::new());
    loop {
        let mut result = match page(params).await {
            Err(Failure::Answered(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(items),
            result => result?,
        };
        let Some(Value::Array(more)) = result.remove(field) else {
            return Err(Failure::Unavailable(format!("its answer has no list of {field}")));
        };
        let is_idle = items.ends_with(&more);
        idle_pages += usize::from(is_idle);
        items.extend(more.into_iter().filter(|_| !is_idle));
        let cursor = match result.remove("nextCursor") {
            Some(Value::String(cursor)) if items.len() <= max_items => cursor,
            _ => return Ok(items),
        };
        if idle_pages > MAX_IDLE_PAGES || !cursors.insert(cursor.clone()) {
            tracing::warn!("upstream '{upstream}' pages its {field} without end; using those read so far");
            return Ok(items);
        }
        params = JsonObject::from_iter([("cursor".to_owned(), cursor.into())]);
    }
}

pub(super) async fn list_tools(connection: &Connection, config: &UpstreamConfig) -> Result<Vec<Tool>, String> {
    // A little longer than the attempt to connect, whose own error names the setting.
    let limit = config.connect_timeout + Duration::from_secs(1);
    let page = |params| connection.request(Method::ListTools, params, None, limit);
    let items = match timeout(limit, read_pages(page, "tools", limits::TOOLS_PER_UPSTREAM, &config.name)).await {
        Ok(Ok(items)) => items,
        Ok(Err(Failure::Answered(_))) if connection.info.capabilities.tools.is_none() => Vec::new(),
        Ok(Err(Failure::Unavailable(reason) | Failure::OutcomeUnknown(reason))) => {
            return Err(format!("tools/list failed: {reason}"));
        }
        Ok(Err(failure)) => return Err(format!("tools/list failed: {failure}")),
        Err(_) => return Err("tools/list timed out (connect_timeout)".into()),
    };
    if items.len() > limits::TOOLS_PER_UPSTREAM {
        return Err(format!("it lists more than the limit of {} tools", limits::TOOLS_PER_UPSTREAM));
    }
    let mut names = HashSet::new();
    Ok(items
        .into_iter()
        .filter_map(|item| usable_tool(item, &config.name))
        .filter(|tool| names.insert(tool.name.clone()))
        .collect())
}

/// Clients reject a whole list for one bad schema, so a missing one is filled in and a wrong one dropped.
fn usable_tool(item: Value, upstream: &str) -> Option<Tool> {
    let Value::Object(mut item) = item else { return None };
    let name = item.get("name").and_then(Value::as_str).map(|name| clip(name, 200).to_owned()).unwrap_or_default();
    let schema = item.entry("inputSchema").or_insert(Value::Null);
    if schema.is_null() {
        *schema = json!({});
    }
    let is_usable = schema
        .as_object_mut()
        .is_some_and(|schema| schema.entry("type").or_insert_with(|| "object".into()) == "object");
    let tool = verbatim::carry::<Tool>(item).ok().filter(|tool| is_usable && !tool.name.is_empty());
    if tool.is_none() {
        tracing::warn!(
            "upstream '{upstream}': tool '{name}' is left out, because its definition or inputSchema is not valid"
        );
    }
    tool
}
