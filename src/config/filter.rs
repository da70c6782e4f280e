//! `tools: {allow, deny}`: which tools exist, as far as a caller can tell.

use globset::{Glob, GlobSet};

use super::file::FilterSection;
use crate::support::error::{Context, Result};
use crate::support::scalars::Words;

#[derive(Debug, Clone, Default)]
pub(crate) struct ToolFilter {
    /// `None` allows every tool, and an empty list none.
    allow: Option<GlobSet>,
    deny: GlobSet,
}

impl ToolFilter {
    pub(super) fn new(section: Option<FilterSection>) -> Result<Self> {
        let FilterSection { allow, deny } = section.unwrap_or_default();
        Ok(Self { allow: allow.map(compile).transpose()?, deny: compile(deny.unwrap_or_default())? })
    }

    pub(crate) fn admits(&self, name: &str) -> bool {
        self.admits_any(&[name])
    }

    /// For a tool with several names: one must be allowed, and none denied.
    pub(crate) fn admits_any(&self, names: &[&str]) -> bool {
        let matches = |globs: &GlobSet| names.iter().any(|name| globs.is_match(name));
        self.allow.as_ref().is_none_or(matches) && !matches(&self.deny)
    }
}

fn compile(patterns: Words) -> Result<GlobSet> {
    let globs: Result<Vec<_>, _> = patterns.0.iter().map(|pattern| Glob::new(pattern)).collect();
    globs.and_then(GlobSet::new).context("tools")
}
