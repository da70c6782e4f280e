//! What the gateway hands to the audit file: the record of a tool call, or of a resource or prompt that was read.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;

use super::outcome::Outcome;
use crate::decision::{Agent, Decision, Envelope, Environment, Facts, Mode, Verb};
use crate::rules::Cause;

pub(crate) struct Record<'a> {
    pub envelope: &'a Envelope,
    pub full_name: &'a str,
    pub decision: Option<&'a Decision>,
    pub outcome: Outcome,
    /// The guard's name or core's error; never arguments or results.
    pub detail: Option<&'a str>,
    /// The guard that only logged, because the call was observed.
    pub would_refuse: Option<&'a str>,
    /// For a tool that its mapping exempts, the mode that the gateway is in.
    pub exempt_under: Option<Mode>,
    /// The decision on its hold came through the client.
    pub is_decided_in_chat: bool,
    pub facts: Facts,
    pub causes: &'a [Cause],
    pub workspace: &'a [String],
    /// `audit:full` or `audit.arguments`: also write the masked arguments, and the fields that may quote them.
    pub with_arguments: bool,
    pub core_time: Duration,
    pub upstream_time: Duration,
}

/// The record of a resource or a prompt that a caller asked for. No core decides these.
#[derive(Serialize)]
pub(crate) struct Reading<'a> {
    pub agent: &'a Agent,
    pub mode: Mode,
    pub method: &'static str,
    /// The resource's URI or the prompt's full name, masked.
    pub tool: &'a str,
    /// The last that was asked. There is none if the gateway refused by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
    pub verb: Verb,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traceparent: Option<&'a str>,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Cow<'a, str>>,
}
