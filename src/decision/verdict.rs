//! A core's answer to an envelope.

use serde::{Deserialize, Serialize};

use super::CoreError;
use crate::support::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Allow,
    Deny,
    RequireApproval,
}

impl Verdict {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny => "deny",
            Self::RequireApproval => "require_approval",
        }
    }
}

/// Older cores omit the ids, and newer ones add fields.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Decision {
    #[serde(rename = "decision")]
    pub verdict: Verdict,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub rule: String,
    #[serde(default)]
    pub obligations: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_ts: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_decision_id: Option<String>,
}

impl Decision {
    /// Reads the body of a 200. Anything doubtful, such as a repeated `decision`, is an error.
    pub(crate) fn parse(body: &[u8]) -> Result<Self, CoreError> {
        #[derive(Deserialize)]
        struct Word {
            decision: String,
        }

        // Serde would also fill a struct from an array, and an enum from an object.
        if !body.trim_ascii_start().starts_with(b"{") {
            let found = if body.trim_ascii().is_empty() { "empty" } else { "not a JSON object" };
            return Err(CoreError::Malformed(format!("the answer is {found}")));
        }
        let malformed = |cause| CoreError::Malformed(format!("the answer is not a valid decision: {cause}"));
        let Word { decision } = serde_json::from_slice(body).map_err(malformed)?;
        if !matches!(decision.as_str(), "allow" | "deny" | "require_approval") {
            return Err(CoreError::UnknownDecision(clip(&decision, 64).to_owned()));
        }
        serde_json::from_slice(body).map_err(|cause| {
            CoreError::Malformed(format!(
                "its obligations must be a list of strings, and its other fields strings: {cause}"
            ))
        })
    }

    /// Why a retry's hold was not honoured, such as `not_approved` or `rejected`.
    pub(crate) fn hold_failure(&self) -> Option<&str> {
        let failed = self.verdict == Verdict::Deny && self.rule == "reeflex.core/hold_validation";
        self.reason.strip_prefix("reeflex_hold_").filter(|_| failed)
    }
}
