//! What the audit file says about one call.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::decision::{Agent, Axes, Decision, Envelope, Environment, Facts, Mode, Profile, Then, Verb, Verdict};
use crate::rules::Cause;
use crate::support::masking::excerpt;
use crate::support::text::clip;

/// Callers choose the names of unknown tools, and cores the length of their errors.
const MAX_TEXT_BYTES: usize = 512;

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

/// Someone whose approval or grant let a call run.
#[derive(Serialize, Deserialize)]
pub(crate) struct Approver {
    /// As core words it, such as `human:ada`.
    pub name: String,
    /// False if the approver only gave this name, and no token showed it to be theirs.
    pub verified: bool,
}

/// What really happened to a call, whatever core's verdict was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Written before the tool runs, for a change and under `audit:full`. A final record with the same nonce follows.
    Dispatching,
    Completed,
    ToolError,
    InputRequired,
    /// The upstream has taken the call on as a task, and the client fetches its result later.
    TaskCreated,
    UpstreamError,
    TimedOut,
    /// The call was sent, and nobody can say whether it ran.
    Unknown,
    Cancelled,
    Denied,
    Held,
    GuardRefused,
    ObligationRefused,
    CoreUnavailable,
}

/// The outcome of a call that was refused before it had an envelope.
pub(crate) const UNROUTED: &str = "unrouted";

impl Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Outcome {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Dispatching => "dispatching",
            Self::Completed => "completed",
            Self::ToolError => "tool_error",
            Self::InputRequired => "input_required",
            Self::TaskCreated => "task_created",
            Self::UpstreamError => "upstream_error",
            Self::TimedOut => "timed_out",
            Self::Unknown => "unknown",
            Self::Cancelled => "cancelled",
            Self::Denied => "denied",
            Self::Held => "held",
            Self::GuardRefused => "guard_refused",
            Self::ObligationRefused => "obligation_refused",
            Self::CoreUnavailable => "core_unavailable",
        }
    }
}

/// The part of a line that describes the call.
#[derive(Serialize)]
pub(super) struct Body<'a> {
    agent: &'a Agent,
    mode: Mode,
    tool: Cow<'a, str>,
    #[serde(flatten)]
    class: Option<Class<'a>>,
    #[serde(flatten)]
    answer: Option<Answer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ruling: Option<Ruling<'a>>,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    would_refuse: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exempt_under: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_via: Option<&'static str>,
    /// Its round, if it only answers what its upstream asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    leg: Option<usize>,
    core_us: u128,
    upstream_us: u128,
    #[serde(flatten)]
    full: Option<Full<'a>>,
}

#[derive(Serialize)]
struct Class<'a> {
    upstream: &'a str,
    /// The tool's full name has no prefix.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unprefixed: bool,
    system: &'a str,
    environment: Environment,
    verb: Verb,
    axes: Axes,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<Facts>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    causes: Cow<'a, [Cause]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    amount: Option<&'a Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<&'a str>,
    tier: &'static str,
    nonce: &'a str,
    arguments_sha256: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    traceparent: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    groups: &'a [String],
}

/// What the gateway's own rules made of the call.
#[derive(Serialize)]
struct Ruling<'a> {
    profile: Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    then: Option<Then>,
    workspace: &'a [String],
}

/// Core's.
#[derive(Serialize)]
struct Answer<'a> {
    verdict: Verdict,
    rule: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    obligations: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    decision_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_decision_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hold_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grant_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approved_by: Vec<Approver>,
}

#[derive(Serialize)]
struct Full<'a> {
    /// A policy may quote arguments in its reason.
    reason: Option<&'a str>,
    arguments: &'a Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    arguments_masked: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    arguments_shortened: bool,
}

impl Record<'_> {
    /// The record as one line of JSON, for the log of a gateway that has no audit file.
    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(&self.body()).unwrap_or_default()
    }

    pub(super) fn body(&self) -> Body<'_> {
        let Envelope { action, agent, approval, context, magnitude, meta, params, target, .. } = self.envelope;
        let (axes, environment) = self.envelope.standing();
        Body {
            agent,
            mode: context.mode,
            tool: params.tool_name.as_str().into(),
            class: Some(Class {
                upstream: &params.upstream,
                unprefixed: self.full_name == params.tool_name,
                system: &target.system,
                environment,
                verb: action.verb,
                axes,
                count: magnitude.count,
                facts: Some(self.facts).filter(|facts| !facts.is_empty()),
                causes: match self.with_arguments {
                    true => self.causes.into(),
                    false => self.causes.iter().map(Cause::without_arguments).collect(),
                },
                amount: params.amount.as_ref(),
                currency: params.currency.as_deref(),
                tier: context.classification_source,
                nonce: &meta.nonce,
                arguments_sha256: &target.arguments_sha256,
                traceparent: context.traceparent.as_deref(),
                groups: &context.groups,
            }),
            ruling: context.ruling.as_ref().map(|ruling| Ruling {
                profile: ruling.profile,
                rule: ruling.rule.as_deref(),
                then: ruling.then,
                workspace: self.workspace,
            }),
            answer: self.decision.map(|decision| Answer {
                verdict: decision.verdict,
                rule: clip(&decision.rule, MAX_TEXT_BYTES),
                obligations: &decision.obligations,
                decision_id: decision.decision_id.as_deref(),
                parent_decision_id: decision.parent_decision_id.as_deref().or(approval.parent_decision_id.as_deref()),
                hold_id: decision.hold_id.as_deref().or(approval.hold_id.as_deref()).map(|id| clip(id, MAX_TEXT_BYTES)),
                grant_id: decision.grant_id.as_deref().map(|id| clip(id, MAX_TEXT_BYTES)),
                approved_by: Vec::from_iter(decision.approved_by.iter().map(|name| Approver {
                    name: clip(name, MAX_TEXT_BYTES).to_owned(),
                    verified: decision.approved_by_verified == Some(true),
                })),
            }),
            outcome: self.outcome.as_str(),
            detail: self.detail.map(|detail| excerpt(detail, MAX_TEXT_BYTES)),
            would_refuse: self.would_refuse,
            exempt_under: self.exempt_under,
            decided_via: self.is_decided_in_chat.then_some("client"),
            leg: context.leg.map(|leg| leg.round),
            core_us: self.core_time.as_micros(),
            upstream_us: self.upstream_time.as_micros(),
            full: self.with_arguments.then(|| Full {
                reason: self.decision.map(|decision| decision.reason.as_str()),
                arguments: &params.arguments,
                arguments_masked: params.arguments_masked,
                arguments_shortened: params.arguments_shortened,
            }),
        }
    }
}

impl<'a> Body<'a> {
    pub(super) fn with_outcome(self, outcome: &'static str) -> Self {
        Self { outcome, ..self }
    }

    pub(super) fn unrouted(agent: &'a Agent, mode: Mode, tool: &'a str, detail: &'a str) -> Self {
        Self {
            agent,
            mode,
            tool: excerpt(tool, MAX_TEXT_BYTES),
            class: None,
            answer: None,
            ruling: None,
            outcome: UNROUTED,
            detail: Some(excerpt(detail, MAX_TEXT_BYTES)),
            would_refuse: None,
            exempt_under: None,
            decided_via: None,
            leg: None,
            core_us: 0,
            upstream_us: 0,
            full: None,
        }
    }
}
