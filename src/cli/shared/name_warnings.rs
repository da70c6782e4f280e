//! Names in the config's files that match nothing, which is how a typo turns a deny into an allow.

use std::collections::BTreeMap;

use super::tool_warnings::{Warning, warning};
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::config::{Config, UpstreamConfig, fixed_start};
use crate::runtime::rule_warnings;

/// The upstreams' own names for their tools, by upstream, from the lock or from the servers. Some may be missing.
pub(crate) type ToolNames = BTreeMap<String, Vec<String>>;

/// `short_names` are those that clients see in the place of long ones, where they are known.
pub(crate) fn all(config: &Config, mappings: &Mappings, tools: &ToolNames, short_names: &[String]) -> Vec<Warning> {
    let full_names = |upstream: &UpstreamConfig| {
        Some(Vec::from_iter(tools.get(&upstream.name)?.iter().map(|tool| upstream.full_name(tool))))
    };
    let mut warnings = Vec::from_iter(unread_files(config, mappings));
    for upstream in &config.upstreams {
        let Some((own, full)) = tools.get(&upstream.name).zip(full_names(upstream)) else { continue };
        warnings.extend(unmatched_entries(config, mappings, upstream, tools));
        let unmatched = upstream.tools.unmatched(&[own.as_slice(), &full].concat());
        warnings.extend(unmatched_globs(&format!("upstream '{}'", upstream.name), unmatched));
    }

    let known = config.upstreams.iter().filter_map(|upstream| full_names(upstream)).flatten();
    let known = Vec::from_iter(known.chain(short_names.iter().cloned()));
    let unlisted = config.upstreams.iter().filter(|upstream| !tools.contains_key(&upstream.name));
    let unlisted = Vec::from_iter(unlisted.map(|upstream| upstream.tool_prefix()));
    let clients = config.clients.iter().map(|client| (format!("client '{}'", client.agent.id), &client.filters));
    let groups = config.service.groups.iter().flat_map(|groups| groups.each());
    for (owner, filters) in clients.chain(groups.map(|(name, filters)| (format!("group '{name}'"), filters))) {
        let mut unmatched = filters.tools.unmatched(&known);
        unmatched.retain(|(_, glob)| !unlisted.iter().any(|prefix| may_start_with(glob, prefix)));
        warnings.extend(unmatched_globs(&owner, unmatched));
    }

    let listed = |name: &str| full_names(config.upstreams.iter().find(|upstream| upstream.name == name)?);
    let of_rules = rule_warnings(config, mappings, listed).into_iter();
    warnings.extend(of_rules.map(|(rule, message)| Warning { kind: "rule", message, names: vec![rule.into()] }));
    warnings
}

/// A renamed upstream loses its pins without a sound. With no pins at all, the operator has chosen to have none.
pub(crate) fn of_lock(config: &Config, pins: &Pins) -> Vec<Warning> {
    let names = config.upstreams.iter().map(|upstream| upstream.name.clone());
    let unpinned = names.filter(|name| !pins.upstreams.is_empty() && !pins.upstreams.contains_key(name));
    let warnings = [
        warning("unpinned_upstream", "upstreams that are not in the lock".into(), unpinned.collect()),
        warning("stale_pins", "pins of upstreams that are not in the config".into(), pins.stale(config)),
    ];
    warnings.into_iter().flatten().collect()
}

/// Such as `db.yaml.txt`, where `db` has no other file.
fn unread_files(config: &Config, mappings: &Mappings) -> Option<Warning> {
    let lacks_a_file = |system: &str| {
        !mappings.files().contains_key(system) && config.upstreams.iter().any(|it| it.target.system == system)
    };
    let is_meant =
        |name: &String| lacks_a_file(name) || name.match_indices('.').any(|(at, _)| lacks_a_file(&name[..at]));
    let files = config.mappings_dir.as_ref()?.read_dir().ok()?.flatten().filter(|file| file.path().is_file());
    let mut names = Vec::from_iter(files.filter_map(|file| file.file_name().into_string().ok()).filter(is_meant));
    // The config may lie among the mappings.
    names.retain(|name| ![".yaml", ".yml"].iter().any(|ending| name.ends_with(ending)));
    names.sort();
    warning("unread_mapping", "files in mappings_dir that are not read, since they do not end in .yaml".into(), names)
}

/// A starter covers opt-in tools and several versions, so only the operator's own entries count. Upstreams of one
/// system share a mapping, and each may have only some of its tools.
fn unmatched_entries(
    config: &Config,
    mappings: &Mappings,
    upstream: &UpstreamConfig,
    tools: &ToolNames,
) -> Option<Warning> {
    let (mapping, system) = (mappings.settings_for(upstream).mapping?, &upstream.target.system);
    let sharing = config.upstreams.iter().filter(|other| other.target.system == *system);
    let listed = Vec::from_iter(sharing.filter_map(|other| tools.get(&other.name)).flatten());
    let unmatched = mapping.tools().filter(|tool| mapping.has_own(tool) && listed.iter().all(|name| name != tool));
    let message = format!("entries of the {system} mapping that match no tool of '{}'", upstream.name);
    warning("unmatched_entry", message, unmatched.map(str::to_owned).collect())
}

fn unmatched_globs(owner: &str, globs: Vec<(&str, &str)>) -> Option<Warning> {
    let names = globs.into_iter().map(|(key, glob)| format!("{key} `{glob}`")).collect();
    warning("unmatched_filter", format!("globs in the `tools` filter of {owner} that match no tool"), names)
}

fn may_start_with(glob: &str, prefix: &str) -> bool {
    let fixed = fixed_start(glob);
    fixed.starts_with(prefix) || fixed.len() < glob.len() && prefix.starts_with(fixed)
}
