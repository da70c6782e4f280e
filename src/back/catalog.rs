//! The merged tool list at one moment, and the table that routes each name.

use std::collections::HashMap;
use std::sync::Arc;

use rmcp::model::Tool;

use super::names::{full_name, needs_shortening, short_name};
use super::{Member, Upstreams};
use crate::classify::Classifier;
use crate::config::ToolFilter;

pub(crate) struct Entry {
    /// The name that clients see.
    pub name: Arc<str>,
    /// The name before any shortening. It can be called too.
    pub full_name: Arc<str>,
    pub member: Member,
    pub classifier: Arc<Classifier>,
    /// As the upstream lists it.
    pub tool: Arc<Tool>,
    /// Its upstream is up, or expected back at once.
    pub offered: bool,
    /// Why nobody may see or call it.
    pub withheld: Option<String>,
}

impl Entry {
    pub(crate) fn admits(&self, filter: &ToolFilter) -> bool {
        self.withheld.is_none() && filter.admits_any(&[&self.full_name, &self.name])
    }

    pub(crate) fn as_listed(&self) -> Tool {
        let mut tool = Tool::clone(&self.tool);
        tool.name = self.name.to_string().into();
        tool
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order of the config, then of each upstream's list. Withheld tools are included.
    pub entries: Vec<Arc<Entry>>,
    /// Names that two upstreams both claim. Neither gets them.
    pub collisions: Vec<String>,
    by_name: HashMap<Arc<str>, Arc<Entry>>,
}

impl Catalog {
    pub(super) fn build(upstreams: &Upstreams) -> Self {
        let mut entries: Vec<_> = upstreams.members.iter().flat_map(|member| entries_of(member, upstreams)).collect();
        let collisions = withhold_collisions(&mut entries);
        let mut taken: std::collections::HashSet<_> = entries.iter().map(|entry| entry.full_name.clone()).collect();
        for entry in &mut entries {
            if needs_shortening(&entry.full_name, entry.member.config.prefix, upstreams.max_tool_name) {
                entry.name = short_name(&entry.full_name, upstreams.max_tool_name, |name| taken.contains(name)).into();
                taken.insert(entry.name.clone());
            }
        }
        let entries: Vec<_> = entries.into_iter().map(Arc::new).collect();
        let callable = entries.iter().filter(|entry| entry.withheld.is_none());
        let by_name = callable
            .flat_map(|entry| [&entry.name, &entry.full_name].map(|name| (name.clone(), entry.clone())))
            .collect();
        Self { entries, collisions, by_name }
    }

    /// The callable tool with this short or full name.
    pub(crate) fn find(&self, name: &str) -> Option<&Arc<Entry>> {
        self.by_name.get(name)
    }
}

fn entries_of(member: &Member, upstreams: &Upstreams) -> Vec<Entry> {
    let (tools, offered) = member.upstream.tools();
    let classifier = Arc::new(Classifier::new(member.rules.clone(), &tools));
    let config = &member.config;
    let entry = |tool: &Tool| {
        let name: Arc<str> = full_name(config, &tool.name).into();
        let withheld = if config.tools.admits_any(&[&tool.name, &name]) {
            upstreams.pins.withholds(&config.name, tool).map(|difference| {
                tracing::warn!("tool '{name}' is withheld: it is {difference} since it was pinned; review it with `reeflex-mcp pin --check`");
                format!("{difference} since it was pinned")
            })
        } else {
            Some("hidden by the tools filter".to_owned())
        };
        let (member, classifier, tool) = (member.clone(), classifier.clone(), Arc::new(tool.clone()));
        Entry { full_name: name.clone(), name, member, classifier, tool, offered, withheld }
    };
    tools.iter().map(entry).collect()
}

/// Withholds both sides, so that an upstream cannot take over another's tool by copying its name.
fn withhold_collisions(entries: &mut [Entry]) -> Vec<String> {
    let mut claims: indexmap::IndexMap<Arc<str>, Vec<&mut Entry>> = indexmap::IndexMap::new();
    for entry in entries.iter_mut().filter(|entry| entry.withheld.is_none()) {
        claims.entry(entry.full_name.clone()).or_default().push(entry);
    }
    let contested = claims.into_iter().filter(|(_, claimants)| claimants.len() > 1);
    let withhold = |(name, claimants): (Arc<str>, Vec<&mut Entry>)| {
        let owners: Vec<_> = claimants.iter().map(|entry| entry.member.config.name.as_str()).collect();
        let collision = format!("tool name collision: '{name}' is offered by upstreams '{}'", owners.join("' and '"));
        tracing::error!("{collision}, so it is withheld");
        for entry in claimants {
            entry.withheld = Some("its name collides with another upstream's".to_owned());
        }
        collision
    };
    contested.map(withhold).collect()
}
