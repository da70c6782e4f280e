//! `REEFLEX_RESOLVER_TOKENS`, which both a served core and a team's console read.

use std::collections::BTreeMap;

use crate::decision::Principal;
use crate::runtime::open_core::bundled::json_variable;
use crate::support::error::Result;
use crate::support::secret::Secret;

pub(crate) const EXAMPLE: &str = r#"{"TOKEN": {"type": "human", "id": "NAME"}}"#;

/// Each token, trimmed, with its owner.
pub(crate) fn from_env() -> Result<Vec<(Secret, Principal)>> {
    let tokens: BTreeMap<String, Principal> = json_variable("REEFLEX_RESOLVER_TOKENS", EXAMPLE)?;
    Ok(tokens.into_iter().map(|(token, owner)| (Secret::new(token.trim()), owner)).collect())
}
