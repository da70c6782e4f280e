//! The few types that the front and the back share.

mod audience;
mod cancel_reasons;
mod client;
mod failure;

use std::sync::Arc;

use rmcp::model::CallToolRequestParams;

pub(crate) use audience::{Audience, Event, List, SoleClient};
pub(crate) use cancel_reasons::CancelReasons;
pub(crate) use client::{Client, LogLevel, Mask, ProgressRoutes, RelatedRequest};
pub(crate) use failure::Failure;

use crate::classify::Classifier;
use crate::config::{ToolFilter, UpstreamConfig};
use crate::decision::Agent;

/// Who is calling, and which tools they may see.
#[derive(Debug)]
pub(crate) struct Caller {
    pub agent: Agent,
    pub tools: ToolFilter,
}

/// A tool call whose upstream is known.
pub(crate) struct RoutedCall {
    /// `<upstream>__<tool>`, never shortened.
    pub full_name: Arc<str>,
    pub upstream: Arc<UpstreamConfig>,
    pub classifier: Arc<Classifier>,
    /// Under the upstream's own name for the tool.
    pub params: CallToolRequestParams,
}
