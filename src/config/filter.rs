//! `{allow, deny}`: which tools, prompts and resources exist, as far as a caller can tell.

use std::sync::Arc;

use globset::{Glob, GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::uri_readings::{self, template_as_glob};
use crate::support::error::{Context, Result};
use crate::support::scalars::{Words, written};

/// A tool, prompt or resource is shown and usable if it matches `allow` and does not match `deny`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FilterSection {
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Words")]
    pub allow: Option<Words>,
    pub deny: Option<Words>,
}

/// Judges names. The default admits all.
#[derive(Debug, Clone, Default)]
pub(crate) struct Filter {
    /// One for each of a caller's groups, of which any may admit a name. `None` hides nothing.
    choices: Option<Vec<Arc<Globs>>>,
}

/// Judges URIs, which can be spelt in many ways.
#[derive(Debug, Clone, Default)]
pub(crate) struct ResourceFilter(Filter);

/// All that one client or group may see.
#[derive(Debug, Clone, Default)]
pub(crate) struct Filters {
    pub tools: Filter,
    pub prompts: Filter,
    pub resources: ResourceFilter,
}

#[derive(Debug)]
struct Globs {
    /// `None` allows everything, and an empty list nothing.
    allow: Option<GlobSet>,
    /// Of each pattern in `allow`, the text before its first wildcard.
    allowed_starts: Vec<String>,
    deny: GlobSet,
    /// Each glob, after the key that lists it.
    written: Vec<(&'static str, String)>,
}

impl Filter {
    /// `key` is the section's own, for errors.
    pub(super) fn new(section: Option<FilterSection>, key: &str) -> Result<Self> {
        let FilterSection { allow, deny } = section.unwrap_or_default();
        Self::compile(allow.map(|allow| allow.0), deny.unwrap_or_default().0, false).context(key)
    }

    fn compile(allow: Option<Vec<String>>, deny: Vec<String>, denies_any_case: bool) -> Result<Self, globset::Error> {
        if allow.is_none() && deny.is_empty() {
            return Ok(Self::default());
        }
        let set = |patterns: Vec<String>, any_case| {
            let glob = |pattern: &String| GlobBuilder::new(pattern).case_insensitive(any_case).build();
            GlobSet::new(patterns.iter().map(glob).collect::<Result<Vec<Glob>, _>>()?)
        };
        let allowed = allow.iter().flatten().map(|glob| ("allow", glob.clone()));
        let written = allowed.chain(deny.iter().map(|glob| ("deny", glob.clone()))).collect();
        let allowed_starts = allow.iter().flatten().map(|glob| fixed_start(glob).to_owned()).collect();
        let allow = allow.map(|allow| set(allow, false)).transpose()?;
        let globs = Globs { written, allow, allowed_starts, deny: set(deny, denies_any_case)? };
        Ok(Self { choices: Some(vec![Arc::new(globs)]) })
    }

    fn any_of<'a>(filters: impl Iterator<Item = &'a Self>) -> Self {
        let choices: Option<Vec<_>> = filters.map(|filter| filter.choices.as_deref()).collect();
        Self { choices: choices.map(|choices| choices.concat()) }
    }

    pub(crate) fn admits(&self, name: &str) -> bool {
        self.admits_any(&[name])
    }

    /// For something with several names: one must be allowed, and none denied.
    pub(crate) fn admits_any(&self, names: &[&str]) -> bool {
        self.judge(names, names)
    }

    /// False only if no name with this prefix is allowed.
    pub(crate) fn may_admit_under(&self, prefix: &str) -> bool {
        let agrees = |start: &String| start.starts_with(prefix) || prefix.starts_with(start.as_str());
        let may = |globs: &Arc<Globs>| globs.allow.is_none() || globs.allowed_starts.iter().any(agrees);
        self.choices.as_ref().is_none_or(|choices| choices.iter().any(may))
    }

    fn judge(&self, to_allow: &[&str], to_deny: &[impl AsRef<str>]) -> bool {
        let admits = |globs: &Arc<Globs>| {
            globs.allow.as_ref().is_none_or(|allow| to_allow.iter().any(|name| allow.is_match(name)))
                && !to_deny.iter().any(|name| globs.deny.is_match(name.as_ref()))
        };
        self.choices.as_ref().is_none_or(|choices| choices.iter().any(admits))
    }

    /// The globs that match none of `names`, each after `allow` or `deny`.
    pub(crate) fn unmatched(&self, names: &[String]) -> Vec<(&'static str, &str)> {
        let is_used = |glob: &str| {
            Glob::new(glob)
                .map(|glob| glob.compile_matcher())
                .is_ok_and(|glob| names.iter().any(|name| glob.is_match(name)))
        };
        let written = self.choices.iter().flatten().flat_map(|globs| &globs.written);
        written.map(|(key, glob)| (*key, glob.as_str())).filter(|(_, glob)| !is_used(glob)).collect()
    }

    pub(crate) fn hides_nothing(&self) -> bool {
        self.choices.is_none()
    }
}

impl ResourceFilter {
    pub(super) fn new(section: Option<FilterSection>) -> Result<Self> {
        let FilterSection { allow, deny } = section.unwrap_or_default();
        let allow = allow.map(|allow| allow.0.iter().map(|pattern| template_as_glob(pattern)).collect());
        let deny = deny.unwrap_or_default().0;
        let deny = deny.iter().flat_map(|pattern| uri_readings::of_pattern(&template_as_glob(pattern))).collect();
        Filter::compile(allow, deny, true).map(Self).context("resources")
    }

    /// A URI, or a template, must be allowed as it is written, and denied in none of the ways that it could be read.
    pub(crate) fn admits(&self, uri: &str) -> bool {
        self.hides_nothing() || uri_readings::of(uri).is_some_and(|readings| self.0.judge(&[uri], &readings))
    }

    pub(crate) fn may_admit_any(&self) -> bool {
        self.0.may_admit_under("")
    }

    pub(crate) fn hides_nothing(&self) -> bool {
        self.0.hides_nothing()
    }
}

impl Filters {
    pub(super) fn new(
        tools: Option<FilterSection>,
        prompts: Option<FilterSection>,
        resources: Option<FilterSection>,
    ) -> Result<Self> {
        Ok(Self {
            tools: Filter::new(tools, "tools")?,
            prompts: Filter::new(prompts, "prompts")?,
            resources: ResourceFilter::new(resources)?,
        })
    }

    /// Admits what any of them admits. Of none, that is nothing.
    pub(super) fn any_of(all: &[&Self]) -> Self {
        Self {
            tools: Filter::any_of(all.iter().map(|one| &one.tools)),
            prompts: Filter::any_of(all.iter().map(|one| &one.prompts)),
            resources: ResourceFilter(Filter::any_of(all.iter().map(|one| &one.resources.0))),
        }
    }
}

/// The text of a glob before its first wildcard.
pub(crate) fn fixed_start(glob: &str) -> &str {
    glob.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default()
}
