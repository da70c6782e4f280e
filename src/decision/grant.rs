//! A standing approval of later calls that are of the same narrow kind as one that was held.

use std::num::NonZeroU32;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts::Facts;
use super::ruling::approvals_asked_by;
use super::verdict::is_a_budget;
use super::vocabulary::{Axes, Fact};

/// The envelope's `context.kind`: all about a call that a grant is compared with.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CallKind {
    pub axes: Axes,
    pub facts: Facts,
    /// For a command line, a digest of the tool's other arguments, which may say where and how it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_arguments: Option<String>,
    pub parts: Vec<HeldPart>,
}

/// One reason why a call is held, as narrowly as it can be told.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HeldPart {
    /// A program and its subcommands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<Fact>,
    /// Where a command runs that names no path or host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// A path with all that is in it or, if it ends in `/`, only what is in it. Hidden names are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl HeldPart {
    fn covers(&self, other: &Self) -> bool {
        let is_within = |ours: &Option<String>, theirs: &Option<String>| match (ours, theirs) {
            (Some(ours), Some(theirs)) => theirs.strip_prefix(ours.as_str()).is_some_and(|rest| {
                let is_inside = rest.is_empty() || rest.starts_with('/') || ours.ends_with('/');
                is_inside && !rest.split('/').any(|name| name.starts_with('.'))
            }),
            _ => ours == theirs,
        };
        is_within(&self.path, &other.path)
            && is_within(&self.folder, &other.folder)
            && (&self.command, self.fact, &self.host, &self.rule)
                == (&other.command, other.fact, &other.host, &other.rule)
    }

    fn describe(&self) -> Option<String> {
        let has_a_place = self.path.is_some() || self.host.is_some();
        let command = self
            .command
            .as_ref()
            .map(|command| format!("`{command}`{}", if has_a_place { "" } else { " with any further arguments" }));
        let folder = self.folder.as_ref().map(|folder| format!("(run from {folder})"));
        let path =
            self.path.as_ref().map(|path| format!("{} {path}", if path.ends_with('/') { "inside" } else { "on" }));
        let host = self.host.as_ref().map(|host| format!("to {host}"));
        Some(Vec::from_iter([command, folder, path, host].into_iter().flatten()).join(" "))
            .filter(|text| !text.is_empty())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GrantScope {
    pub agent: String,
    pub on_behalf_of: Option<String>,
    pub ability: String,
    pub upstream: String,
    pub tool: String,
    pub environment: String,
    pub destination: String,
    /// As core names it.
    pub rule: String,
    pub count: u64,
    pub kind: CallKind,
}

impl GrantScope {
    /// Of an envelope as core keeps it, which `rule` holds. The error says why no grant is offered.
    pub(crate) fn of(envelope: &Value, rule: &str) -> Result<Self, &'static str> {
        if is_a_budget(rule) {
            return Err("a budget holds it, and a grant lifts no budget");
        }
        if approvals_asked_by(envelope) > 1 {
            return Err("its rule asks several people to approve each call");
        }
        let read = || {
            let text = |pointer| envelope.pointer(pointer)?.as_str().map(str::to_owned);
            Some(Self {
                kind: CallKind::deserialize(&envelope["context"]["kind"]).ok().filter(|kind| !kind.parts.is_empty())?,
                agent: text("/agent/id")?,
                on_behalf_of: text("/agent/on_behalf_of"),
                ability: text("/action/ability")?,
                upstream: text("/target/upstream")?,
                tool: text("/target/kind")?,
                environment: text("/context/ruling/environment").or_else(|| text("/target/environment"))?,
                destination: text("/target/destination")?,
                rule: rule.to_owned(),
                count: envelope["magnitude"]["count"].as_u64()?,
            })
        };
        read().filter(|_| envelope["params"]["amount"].is_null()).ok_or(
            "grants are not offered for SQL, code, money, a shell or a wrapper, a call that cannot be read for sure, \
             or a hold from an earlier release",
        )
    }

    pub(crate) fn covers(&self, call: &Self) -> bool {
        let (ours, theirs) = (self.kind.axes, call.kind.axes);
        (&self.agent, &self.on_behalf_of, &self.rule) == (&call.agent, &call.on_behalf_of, &call.rule)
            && (&self.ability, &self.upstream) == (&call.ability, &call.upstream)
            && (&self.environment, &self.destination) == (&call.environment, &call.destination)
            && theirs.blast_radius <= ours.blast_radius
            && theirs.externality <= ours.externality
            && theirs.reversibility <= ours.reversibility
            && call.count <= self.count
            && call.kind.other_arguments == self.kind.other_arguments
            && call.kind.facts.iter().all(|fact| self.kind.facts.has(fact))
            && call.kind.parts.iter().all(|held| self.kind.parts.iter().any(|part| part.covers(held)))
    }

    /// Such as "run_command on shell: `git push` on /srv/app". It is not yet escaped.
    pub(crate) fn describe(&self) -> String {
        let parts = indexmap::IndexSet::<_>::from_iter(self.kind.parts.iter().filter_map(HeldPart::describe));
        let narrowed = match parts.is_empty() {
            true => ", with any arguments".to_owned(),
            false => format!(": {}", Vec::from_iter(parts).join("; ")),
        };
        let count = if self.count > 1 { format!(", on up to {} objects a call", self.count) } else { String::new() };
        format!("{} on {} ({}){narrowed}{count}", self.tool, self.upstream, self.environment)
    }

    pub(crate) fn rule_name(&self) -> &str {
        self.rule.trim_start_matches("reeflex.rule/").trim_start_matches("reeflex.policy/")
    }
}

/// How long a grant lasts. With no `seconds`, until it is revoked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GrantTerm {
    pub seconds: Option<NonZeroU32>,
}

impl GrantTerm {
    pub(crate) const ALWAYS: Self = Self { seconds: None };
    pub(crate) const HOUR: Self = Self { seconds: NonZeroU32::new(3600) };
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Grant {
    /// That of the hold which was approved with it.
    pub id: String,
    pub scope: GrantScope,
    pub granted_by: String,
    pub created_ts: Timestamp,
    pub expires_ts: Option<Timestamp>,
    pub uses: u64,
    pub last_used_ts: Option<Timestamp>,
}
