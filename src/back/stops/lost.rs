//! Finds the stops that a config loses: those that the gateway would deny, hide or let another call overtake.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::back::{Catalog, CatalogEntry, Member};
use crate::classify::Mapping;
use crate::config::{ClientConfig, UpstreamConfig, stops_of_fitting_starters};
use crate::support::error::Error;
use crate::wire::Tool;

pub(crate) enum Loss {
    /// This starter calls the tool a stop, and the upstream's own mapping does not.
    Unmarked { starter: &'static str },
    /// The upstream's `tools` filter hides it.
    Hidden,
}

/// By the upstream's own names. If its tools are not `listed`, only the stops of its mapping can be checked.
pub(crate) fn lost_stops(
    config: &UpstreamConfig,
    mapping: Option<&Mapping>,
    listed: Option<&[Arc<Tool>]>,
) -> BTreeMap<String, Loss> {
    let marked = mapping.into_iter().flat_map(Mapping::stops).map(|stop| (stop.to_owned(), Loss::Hidden));
    let mut lost = BTreeMap::from_iter(marked);
    if let Some(tools) = listed {
        for (starter, stop) in stops_of_fitting_starters(&config.target.system, mapping, tools) {
            lost.entry(stop).or_insert(Loss::Unmarked { starter });
        }
        lost.retain(|stop, _| tools.iter().any(|tool| tool.name == *stop));
    }
    for served in config.served_stops(mapping) {
        lost.remove(served);
    }
    lost
}

impl Member {
    /// Each with its remedy. A live catalog also shows those that a collision or a client's filter loses.
    pub(crate) fn lost_stops(&self, catalog: &Catalog, clients: &[ClientConfig]) -> Vec<Error> {
        let entries = Vec::from_iter(catalog.entries().filter(|entry| entry.member.config.name == self.config.name));
        let (system, mapping) = (&self.config.target.system, self.settings.mapping.as_deref());
        let lost = lost_stops(&self.config, mapping, Some(&self.upstream.tools()));
        let can_change_things = |client: &ClientConfig| {
            entries.iter().any(|entry| entry.admits(&client.filters.tools) && entry.may_change_things())
        };
        let fault_of = |entry: &&CatalogEntry| {
            let (name, own_name) = (&entry.full_name, &entry.tool.name);
            if let Some(Loss::Unmarked { starter }) = lost.get(own_name) {
                let hint = match mapping {
                    Some(_) => format!("give {own_name} an entry with `stop: true` in the {system} mapping"),
                    None => format!("set `target.system` to {starter}"),
                };
                let message = format!(
                    "'{name}' is a stop in the {starter} starter, but not here, so it can be refused or overtaken"
                );
                return Some(Error::new(message).with_hint(hint));
            }
            if !entry.is_stop() {
                return None;
            }
            if let Some(why) = &entry.withheld {
                let hint = "let the upstream's `tools` filter show it, under a name that no other tool has";
                return Some(Error::new(format!("the stop '{name}' cannot be called: {why}")).with_hint(hint));
            }
            let client = clients.iter().find(|it| !entry.admits(&it.filters.tools) && can_change_things(it))?;
            let message = format!("the stop '{name}' is hidden from '{}', which can change things", client.agent.id);
            Some(Error::new(message).with_hint("let that client's `tools` filter show it"))
        };
        entries.iter().filter_map(fault_of).collect()
    }
}
