//! The members of a call's record as they are written. `format` puts the header and the signature round them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::outcome::UNROUTED;
use super::record::Record;
use crate::decision::{Agent, Axes, Envelope, Environment, Facts, Mode, Profile, Then, Verb, Verdict};
use crate::rules::Cause;
use crate::support::masking::excerpt;
use crate::support::text::clip;

/// Callers choose the names of unknown tools, and cores the length of their errors.
const MAX_TEXT_BYTES: usize = 512;

/// The part of a line that describes the call.
#[derive(Serialize)]
pub(super) struct Body<'a> {
    agent: &'a Agent,
    mode: Mode,
    tool: Cow<'a, str>,
    #[serde(flatten)]
    class: Option<ClassMembers<'a>>,
    #[serde(flatten)]
    verdict: Option<VerdictMembers<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ruling: Option<RulingMembers<'a>>,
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
    arguments: Option<ArgumentMembers<'a>>,
}

#[derive(Serialize)]
struct ClassMembers<'a> {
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
struct RulingMembers<'a> {
    profile: Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    then: Option<Then>,
    workspace: &'a [String],
}

/// What core answered.
#[derive(Serialize)]
struct VerdictMembers<'a> {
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

/// Someone whose approval or grant let a call run.
#[derive(Serialize, Deserialize)]
pub(crate) struct Approver {
    /// As core words it, such as `human:ada`.
    pub name: String,
    /// False if the approver only gave this name, and no token showed it to be theirs.
    pub verified: bool,
}

/// Written only with `Record::with_arguments`.
#[derive(Serialize)]
struct ArgumentMembers<'a> {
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
            class: Some(ClassMembers {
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
            ruling: context.ruling.as_ref().map(|ruling| RulingMembers {
                profile: ruling.profile,
                rule: ruling.rule.as_deref(),
                then: ruling.then,
                workspace: self.workspace,
            }),
            verdict: self.decision.map(|decision| VerdictMembers {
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
            arguments: self.with_arguments.then(|| ArgumentMembers {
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
            verdict: None,
            ruling: None,
            outcome: UNROUTED,
            detail: Some(excerpt(detail, MAX_TEXT_BYTES)),
            would_refuse: None,
            exempt_under: None,
            decided_via: None,
            leg: None,
            core_us: 0,
            upstream_us: 0,
            arguments: None,
        }
    }
}
