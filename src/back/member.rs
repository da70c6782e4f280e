//! An upstream as one version of the config sees it.

use std::sync::Arc;

use super::catalog::names;
use super::stops::names::Stops;
use super::supervision::callers::Callers;
use super::upstream::Upstream;
use crate::classify::Settings;
use crate::config::{Misfit, UpstreamConfig};
use crate::model::Destination;

/// An upstream with its current settings. A reload may change those and keep the connection.
#[derive(Clone)]
pub(crate) struct Member {
    pub config: Arc<UpstreamConfig>,
    pub upstream: Arc<Upstream>,
    pub settings: Settings,
    pub(super) callers: Arc<Callers>,
    pub(super) stops: Option<Arc<Stops>>,
    /// Tells an approver which entry it is.
    pub(super) destination: Option<Arc<str>>,
}

impl Member {
    pub(crate) fn full_name(&self, own_name: &str) -> String {
        self.config.full_name(own_name)
    }

    /// The upstream's own name for `name`, if the prefix allows it to be one of its own.
    pub(crate) fn own_name<'a>(&self, name: &'a str) -> Option<&'a str> {
        if self.config.prefix { name.strip_prefix(&self.config.name)?.strip_prefix("__") } else { Some(name) }
    }

    pub(crate) fn is_stop(&self, own_name: &str) -> bool {
        self.settings.mapping.as_ref().is_some_and(|mapping| mapping.is_stop(own_name))
    }

    pub(crate) fn shows_prompt(&self, own_name: &str) -> bool {
        self.config.prompts.admits_any(&[own_name, &self.full_name(own_name)])
    }

    pub(crate) async fn destination(&self) -> Destination {
        Destination { digest: self.upstream.destination_digest().await, description: self.destination.clone() }
    }

    /// By the tools that the upstream lists now.
    pub(crate) fn misfit(&self) -> Option<Misfit> {
        Misfit::find(&self.config.name, self.settings.mapping.as_deref(), &self.upstream.tools())
    }

    pub(super) fn may_own(&self, tool: &str) -> bool {
        self.own_name(tool).is_some() || names::looks_shortened(tool)
    }
}
