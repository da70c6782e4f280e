//! What is said to a core and what it answers: envelopes, decisions and holds.

pub(crate) mod canonical;
mod envelope;
mod hold;
mod link;
pub(crate) mod obligation;
mod remote;
mod verdict;
mod vocabulary;

use async_trait::async_trait;

pub(crate) use envelope::{
    Action, Agent, Approval, Context, Envelope, Magnitude, Meta, Params, SignedEnvelope, Target,
};
pub(crate) use hold::{Hold, HoldPage, HoldQuery, HoldStatus, Principal, Resolution, ResolveRequest};
pub(crate) use remote::{RemoteCore, RemoteSettings};
pub(crate) use verdict::{Decision, Verdict};
pub(crate) use vocabulary::{Axes, BlastRadius, Environment, Externality, Mode, Reversibility, Verb};

/// Whatever decides calls and keeps holds: reeflex-core over HTTP, or the bundled core.
#[async_trait]
pub(crate) trait Core: Send + Sync {
    async fn decide(&self, envelope: SignedEnvelope) -> Result<Decision, CoreError>;
    /// One page of holds, oldest first.
    async fn holds(&self, query: &HoldQuery) -> Result<HoldPage, CoreError>;
    async fn hold(&self, id: &str) -> Result<Option<Hold>, CoreError>;
    async fn resolve(&self, id: &str, request: &ResolveRequest) -> Result<Hold, CoreError>;
    async fn health(&self) -> Result<(), CoreError>;
}

/// Why a core gave no usable answer.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum CoreError {
    #[error("{0}")]
    Unreachable(String),
    /// It answered with a status other than 200. `detail` is its error code and reason, if any.
    #[error("HTTP {status} ({detail})")]
    Refused { status: u16, detail: String },
    #[error("{0}")]
    Malformed(String),
    #[error("unknown decision value '{0}'")]
    UnknownDecision(String),
}
