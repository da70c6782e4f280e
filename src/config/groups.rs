//! `service.groups`: what the members of each group may see.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::filter::{FilterSection, Filters};
use crate::support::error::{Error, Result};
use crate::support::scalars::{Filled, UniqueMap, Words, written};

/// A group gets only the kinds that it names. `{}` names none, and gets everything.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupSection {
    /// Globs on `<upstream>__<tool>`.
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "FilterSection")]
    pub tools: Option<Filled<FilterSection>>,
    /// Globs on `<upstream>__<prompt>`.
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "FilterSection")]
    pub prompts: Option<Filled<FilterSection>>,
    /// Globs on URIs.
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "FilterSection")]
    pub resources: Option<Filled<FilterSection>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Groups(IndexMap<String, Filters>);

impl Groups {
    pub(super) fn new(UniqueMap(sections): UniqueMap<Filled<GroupSection>>) -> Result<Self> {
        if sections.is_empty() {
            return Err(Error::new("`groups` lists no group, so no token would get in")
                .with_hint("add one, or remove `groups`"));
        }
        let group = |(name, Filled(section)): (String, Filled<GroupSection>)| {
            let filters = filters(section).map_err(|error| error.within(format_args!("group '{name}'")))?;
            Ok((name, filters))
        };
        sections.into_iter().map(group).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = (&String, &Filters)> {
        self.0.iter()
    }

    /// `None` if none of these groups is listed.
    pub(crate) fn filters_for(&self, names: &[String]) -> Option<Filters> {
        let listed = Vec::from_iter(names.iter().filter_map(|name| self.0.get(name)));
        (!listed.is_empty()).then(|| Filters::any_of(&listed))
    }
}

fn filters(GroupSection { tools, prompts, resources }: GroupSection) -> Result<Filters> {
    if tools.is_none() && prompts.is_none() && resources.is_none() {
        return Ok(Filters::default());
    }
    let nothing = || FilterSection { allow: Some(Words::default()), deny: None };
    let kind = |section: Option<Filled<_>>| Some(section.map_or_else(nothing, |Filled(section)| section));
    Filters::new(kind(tools), kind(prompts), kind(resources))
}
