//! `${VAR}` in `agent` and `audit.path`, by which each run of a pipeline has a name, a budget and a record of its own.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{anchored, non_blank};
use super::variables::{Binding, check_references, expand, from_process, is_unexpanded};
use crate::support::error::{Error, Result};

/// The caller's identity over stdio. Each value may hold `${VAR}`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AgentSection {
    /// Approvals belong to this id. By default it is stable for this file's path.
    pub id: Option<String>,
    /// Budgets belong to this id. By default it is new for each process.
    pub session_id: Option<String>,
    /// Who the agent acts for. They cannot approve its calls.
    pub on_behalf_of: Option<String>,
}

/// Fills in the values. Only a gateway needs them, so a missing variable is noted, and the file still loads.
#[derive(Default)]
pub(super) struct RunNames {
    /// The first value that had to stay as it is written.
    pub unfilled: Option<Error>,
}

impl RunNames {
    pub(super) fn agent(&mut self, section: AgentSection) -> Result<AgentSection> {
        let mut fill = |value: Option<String>, key| value.map(|value| self.fill(value, key)).transpose();
        Ok(AgentSection {
            id: fill(section.id, "agent.id")?,
            session_id: fill(section.session_id, "agent.session_id")?,
            on_behalf_of: fill(section.on_behalf_of, "agent.on_behalf_of")?,
        })
    }

    pub(super) fn audit_path(&mut self, written: Option<PathBuf>, base: &Path) -> Result<Option<PathBuf>> {
        let path = written.map(|path| self.fill(path.to_string_lossy().into_owned(), "audit.path")).transpose()?;
        anchored(path.map(PathBuf::from), base, "audit.path")
    }

    fn fill(&mut self, template: String, key: &str) -> Result<String> {
        let template = non_blank(template, key)?;
        check_references(&template).map_err(|error| error.within(key))?;
        Ok(filled(&template, key).unwrap_or_else(|error| {
            self.unfilled.get_or_insert(error);
            template
        }))
    }
}

/// A variable that is blank, or that a client has left as `${NAME}`, would give every run the same name.
fn filled(template: &str, key: &str) -> Result<String> {
    let lookup = |name: &str| match from_process(name) {
        Binding::Value(value) if value.trim().is_empty() || is_unexpanded(&value) => Binding::Unset,
        binding => binding,
    };
    non_blank(expand(template, lookup).map_err(|error| error.within(key))?, key)
}

/// `audit.path`, for a command that reads the record.
pub(crate) fn audit_path(written: &Path, base: &Path) -> Result<PathBuf> {
    let path = filled(&written.to_string_lossy(), "audit.path")?;
    Ok(anchored(Some(path.into()), base, "audit.path")?.unwrap_or_default())
}

impl AgentSection {
    /// `session_id` as it is written, with this process's variables. `None` also if one is missing.
    pub(crate) fn session_here(&self) -> Option<String> {
        filled(self.session_id.as_ref()?, "agent.session_id").ok()
    }
}
