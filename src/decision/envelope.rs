//! The Action Envelope: one call, as core sees it.
//!
//! Fields are declared in alphabetical order, so plain serialisation is the canonical form
//! that gets signed.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::grant::CallKind;
use super::ruling::Ruling;
use super::{Axes, BlastRadius, Environment, Externality, Mode, Reversibility, Then, Verb};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Envelope {
    pub action: Action,
    pub agent: Agent,
    pub approval: Approval,
    pub axes: DeclaredAxes,
    pub context: Context,
    pub magnitude: Magnitude,
    pub meta: Meta,
    pub params: Params,
    pub reeflex_version: &'static str,
    pub target: Target,
    pub trajectory_ref: (),
}

/// An envelope as the JSON that goes to core.
pub(crate) struct SignedEnvelope {
    pub json: Vec<u8>,
    /// The same for all calls of one agent, and seldom for two agents.
    pub lane: u8,
}

impl Envelope {
    /// The call's own axes and environment, whatever is declared to core.
    pub(crate) fn standing(&self) -> (Axes, Environment) {
        match &self.context.ruling {
            Some(ruling) => (ruling.axes, ruling.environment),
            None => (self.axes.as_core_reads_them(), self.target.environment),
        }
    }

    /// The ruling, if its rule says `then`.
    pub(crate) fn ruled(&self, then: Then) -> Option<&Ruling> {
        self.context.ruling.as_ref().filter(|ruling| ruling.then == Some(then))
    }

    /// The ruling, if its rule asks for several people, and how many.
    pub(crate) fn needs_several_approvers(&self) -> Option<(&Ruling, u8)> {
        self.ruled(Then::Hold).and_then(|ruling| Some((ruling, ruling.approvers?)))
    }

    /// reeflex-core asks a person about a call in production that does not declare its risk, and about no other.
    pub(crate) fn ask_for_a_person(&mut self) {
        (self.axes.blast_radius, self.axes.reversibility) = (None, None);
        self.target.environment = Environment::Production;
    }

    /// Sets `meta.signature`, which covers the canonical JSON of everything else.
    pub(crate) fn sign(&mut self, sign: impl FnOnce(&[u8]) -> String) -> SignedEnvelope {
        self.meta.signature = None;
        let mut json = Vec::with_capacity(2048);
        // Plain structs and JSON values always serialise.
        let _ = serde_json::to_writer(&mut json, self);
        let signature = self.meta.signature.insert(sign(&json));
        // The first match is the key in `meta`: a string's quotes are escaped, and the arguments come later.
        static TIMESTAMP: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(br#","timestamp":"#));
        if let Some(at) = TIMESTAMP.find(&json) {
            let signed_length = json.len();
            for part in [br#","signature":""#, signature.as_bytes(), b"\""] {
                json.extend_from_slice(part);
            }
            // Moves the field into its place within the buffer, which then goes to core as it is.
            json[at..].rotate_left(signed_length - at);
        }
        static LANES: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        SignedEnvelope { json, lane: LANES.hash_one(&self.agent.id) as u8 }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct DeclaredAxes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blast_radius: Option<BlastRadius>,
    pub externality: Externality,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reversibility: Option<Reversibility>,
}

impl DeclaredAxes {
    pub(crate) fn as_core_reads_them(self) -> Axes {
        Axes {
            blast_radius: self.blast_radius.unwrap_or(BlastRadius::Systemic),
            externality: self.externality,
            reversibility: self.reversibility.unwrap_or(Reversibility::Irreversible),
        }
    }
}

impl From<Axes> for DeclaredAxes {
    fn from(Axes { blast_radius, externality, reversibility }: Axes) -> Self {
        Self { blast_radius: Some(blast_radius), externality, reversibility: Some(reversibility) }
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Action {
    pub ability: String,
    pub namespace: String,
    pub verb: Verb,
}

/// Who is calling. Budgets follow `session_id`; approvals follow the other two.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Agent {
    pub id: String,
    pub on_behalf_of: Option<String>,
    pub session_id: String,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Approval {
    pub hold_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_decision_id: Option<String>,
    pub present: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Context {
    pub classification_source: &'static str,
    /// Where the call goes, for the approver. It has no value of any variable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<Arc<str>>,
    pub gateway: &'static str,
    /// The caller's, from its JWT.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub groups: Arc<[String]>,
    /// Only for a call that a grant could cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<CallKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leg: Option<Leg>,
    pub mode: Mode,
    /// For a core that does not keep a hold's obligations, the call is held once more with them here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub obligations: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ruling: Option<Ruling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traceparent: Option<String>,
    /// The id of the hold whose `obligations` this one carries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin_of: Option<String>,
    pub upstream: String,
}

/// Says that the call only answers what its upstream asked, in a call that core has allowed.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Leg {
    /// A person let the first leg run.
    pub approved: bool,
    /// The first leg is 1.
    pub round: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Magnitude {
    pub count: u64,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Meta {
    pub nonce: String,
    /// Absent from the bytes that are signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    pub timestamp: String,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Params {
    /// A copy of what the upstream gets beside the arguments: `_meta`, `inputResponses` and `requestState`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub also_sent: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub also_sent_shortened: bool,
    /// In major units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Number>,
    /// A copy for approvers and policies, with its keys sorted.
    pub arguments: Value,
    /// Values under secret-like keys were replaced in the copy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub arguments_masked: bool,
    /// The copy leaves part of the arguments out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub arguments_shortened: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    pub tool_name: String,
    pub upstream: String,
}

/// Core hashes all of this, so an approval covers these arguments on this upstream alone.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Target {
    pub arguments_sha256: String,
    /// A digest of the upstream's settings with their variables filled in. An approval must match it, and a rejection need not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<Arc<str>>,
    pub environment: Environment,
    pub kind: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub system: String,
    pub upstream: String,
    pub upstream_sha256: String,
}
