//! Reads an upstream's tools, and reads them again when they may have changed.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::listing::Listing;
use super::pages::Pages;
use crate::back::connection::Connection;
use crate::back::method::Method;
use crate::back::upstream::Upstream;
use crate::back::upstream::status::{Phase, Status};
use crate::config::UpstreamConfig;
use crate::model::{Announcement, Failure, List};
use crate::support::limits;
use crate::support::text::clip;
use crate::wire::{JsonRef, Key, Tool};

/// An upstream whose changes may go unannounced is asked again when its list is this old.
const LIST_LIFETIME: Duration = Duration::from_secs(5);
/// Paces an upstream that announces changes without end.
const REFRESH_PAUSE: Duration = Duration::from_millis(50);
const RETRY_PAUSE: Duration = Duration::from_secs(2);

impl Upstream {
    /// Clients hear of new tools only once we have listed them, so that they are never ahead of the catalog.
    pub(in crate::back) fn list_changed(&self, list: List) {
        self.listings.invalidate(match list {
            List::Tools => return self.want_refresh(true),
            List::Prompts => &[Listing::Prompts],
            List::Resources => &[Listing::Resources, Listing::Templates],
        });
        self.audience.announce(&Announcement::Changed(list));
    }

    pub(in crate::back) fn want_refresh(&self, announced: bool) {
        self.status.send_modify(|status| {
            status.refreshes_wanted += 1;
            status.change_announced |= announced;
        });
    }

    pub(in crate::back) fn poll_tools(&self) {
        let announces = self.info().and_then(|info| info.capabilities.tools.as_ref()?.list_changed) == Some(true);
        let is_old = self.status.borrow().listed_at.elapsed() > LIST_LIFETIME;
        if is_old && matches!(self.status.borrow().phase, Phase::SignedOut(_)) {
            self.missed.notify_one();
        }
        // Over HTTP there may be no stream to announce on.
        if is_old && (!announces || !self.transport.is_process()) {
            self.want_refresh(false);
        }
    }

    /// If the tool list is known to be stale, a future that ends when it no longer is.
    pub(in crate::back) fn refreshed(&self) -> Option<impl Future<Output = ()>> {
        let wanted = self.status.borrow().refreshes_wanted;
        let served = move |status: &Status| status.refreshes_done >= wanted || !matches!(status.phase, Phase::Up(_));
        let is_stale = !served(&self.status.borrow());
        is_stale.then(|| self.until(served))
    }

    /// Serves every wish for a refresh, for as long as it is polled. `generation` rises when the tools differ.
    pub(in crate::back) async fn keep_tools_current(&self, connection: &Connection, generation: &AtomicU64) {
        let mut watcher = self.status.subscribe();
        while watcher.wait_for(|status| status.refreshes_wanted > status.refreshes_done).await.is_ok() {
            let (mut wanted, mut announced) = (0, false);
            self.status.send_modify(|status| {
                (wanted, announced) = (status.refreshes_wanted, std::mem::take(&mut status.change_announced))
            });
            let listed = list_tools(connection, &self.config).await;
            if let Err(reason) = &listed {
                tracing::warn!("upstream '{}' keeps its old tools: {reason}", self.config.name);
            }
            let (failed, mut differs) = (listed.is_err(), false);
            self.status.send_modify(|status| {
                if let Some(tools) = listed.ok().filter(|tools| *status.tools != **tools) {
                    (status.tools, differs) = (tools.into(), true);
                    generation.fetch_add(1, Ordering::Release);
                }
                (status.refreshes_done, status.listed_at) = (wanted, Instant::now());
            });
            if differs || announced && !failed {
                self.audience.announce(&Announcement::Changed(List::Tools));
            }
            if failed {
                sleep(RETRY_PAUSE).await;
                self.want_refresh(announced);
            }
            sleep(REFRESH_PAUSE).await;
        }
    }
}

pub(in crate::back) async fn list_tools(
    connection: &Connection,
    config: &UpstreamConfig,
) -> Result<Vec<Arc<Tool>>, String> {
    // A little longer than the attempt to connect, whose own error names the setting.
    let limit = config.connect_timeout + Duration::from_secs(1);
    let page = |params| connection.request(Method::ListTools, params, None, limit);
    let pages = Pages { upstream: &config.name, field: Key::Tools, max_items: limits::TOOLS_PER_UPSTREAM };
    let items = match timeout(limit, pages.read(page, tool_or_name)).await {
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
    let (mut names, upstream) = (HashSet::new(), &config.name);
    let left_out = |name: &String| {
        tracing::warn!(
            "upstream '{upstream}': tool '{name}' is left out, because its definition or inputSchema is not valid"
        );
    };
    let valid = items.into_iter().filter_map(|item| item.inspect_err(left_out).ok());
    // The server would expect headers that cannot be sent. Without headers, the marks mean nothing.
    let can_be_called = |tool: &Arc<Tool>| {
        let fault = tool.mirror_fault.filter(|_| connection.mirrors_requests());
        let name = clip(&tool.name, 200);
        let warn = |fault: &&str| {
            tracing::warn!("upstream '{upstream}': tool '{name}' is left out for its x-mcp-header: {fault}");
        };
        fault.inspect(warn).is_none()
    };
    Ok(valid.filter(can_be_called).filter(|tool| names.insert(tool.name.clone())).collect())
}

/// The error is the name of a tool that is not valid.
fn tool_or_name(definition: JsonRef<'_>) -> Result<Arc<Tool>, String> {
    let name = || clip(&definition.get("name").and_then(JsonRef::as_text).unwrap_or_default(), 200).to_owned();
    Tool::read(definition).map(Arc::new).ok_or_else(name)
}
