//! A call that waits for a person, and the requests that list and resolve such calls.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum HoldStatus {
    Pending,
    Approved,
    Rejected,
    Expired,
    Consumed,
}

impl HoldStatus {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Expired => "expired",
            Self::Consumed => "consumed",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub id: String,
    pub status: HoldStatus,
    /// Untyped, because other adapters share a core and send other shapes.
    pub envelope: Value,
    #[serde(default)]
    pub envelope_hash: String,
    #[serde(default)]
    pub rule_id: String,
    pub decision_id: Option<String>,
    pub created_ts: Timestamp,
    pub expires_ts: Timestamp,
    pub decided_by: Option<String>,
    #[serde(default)]
    pub decided_by_verified: bool,
    pub decided_ts: Option<Timestamp>,
    /// The approver's reason.
    pub reason: Option<String>,
    pub consumed_ts: Option<Timestamp>,
}

impl Hold {
    /// Core lists approved and rejected holds as such even after they expire.
    pub(crate) fn has_expired(&self) -> bool {
        self.expires_ts <= Timestamp::now()
    }

    /// Raised in observe mode, so its call has already run.
    pub(crate) fn is_observed(&self) -> bool {
        self.envelope["context"]["mode"] == "observe"
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct HoldQuery {
    pub status: Option<HoldStatus>,
    /// At most 1,000.
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HoldPage {
    #[serde(deserialize_with = "readable_holds")]
    pub items: Vec<Hold>,
    pub next_cursor: Option<String>,
    /// Every hold raised after this page was read is listed after this cursor. Only the bundled core says so.
    pub latest_cursor: Option<String>,
}

/// Core keeps whatever any adapter sent, such as half a surrogate pair. One such hold must not hide the rest.
fn readable_holds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Hold>, D::Error> {
    let items = Vec::<&RawValue>::deserialize(deserializer)?;
    let skip = |cause: &_| tracing::warn!("one of core's holds cannot be read, and is left out: {cause}");
    Ok(items.iter().filter_map(|item| serde_json::from_str(item.get()).inspect_err(skip).ok()).collect())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Resolution {
    Approve,
    Reject,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Principal {
    #[serde(rename = "type")]
    pub kind: String,
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ResolveRequest {
    pub decision: Resolution,
    pub principal: Principal,
    pub reason: Option<String>,
}
