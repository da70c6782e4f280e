//! The mappings that are built in, one for each file in `mappings/`. Each is parsed only when it is used.

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::yaml;
use crate::classify::Mapping;
use crate::support::error::{Error, Result};

/// Each starter's name and text.
const STARTERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/mappings.rs"));
const LONGEST_CHAIN: usize = 16;

/// A starter's `server:` block: which server it was written for, and the names by which that is known.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct KnownServer {
    pub covers: String,
    pub packages: Vec<String>,
    pub images: Vec<String>,
    pub programs: Vec<String>,
    pub urls: Vec<String>,
    pub repositories: Vec<String>,
    pub folders: Vec<String>,
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    STARTERS.iter().map(|(name, _)| *name)
}

pub(crate) fn exists(system: &str) -> bool {
    names().any(|name| name == system)
}

/// The starters whose own text holds any of `words`. It parses none.
pub(super) fn mentioning(words: &[&str]) -> impl Iterator<Item = &'static str> {
    STARTERS.iter().filter(|(_, text)| words.iter().any(|word| text.contains(word))).map(|(name, _)| *name)
}

/// The starters whose own text has at least `fewest` of `tools` as keys. It parses none.
pub(super) fn naming(tools: &[&str], fewest: usize) -> impl Iterator<Item = &'static str> {
    let is_a_tool = move |line: &&str| line.split_once(':').is_some_and(|(key, _)| tools.contains(&key.trim_start()));
    let candidates = STARTERS.iter().filter(move |_| tools.len() >= fewest);
    candidates.filter(move |(_, text)| text.lines().filter(is_a_tool).count() >= fewest).map(|(name, _)| *name)
}

/// The starters that call some tool a stop.
pub(super) fn with_stops() -> &'static [(&'static str, Arc<Mapping>)] {
    static WITH_STOPS: LazyLock<Vec<(&str, Arc<Mapping>)>> =
        LazyLock::new(|| mentioning(&["stop: true"]).filter_map(|name| Some((name, load(name).ok()??))).collect());
    &WITH_STOPS
}

/// Each starter's name and server.
pub(crate) fn servers() -> &'static [(&'static str, KnownServer)] {
    static SERVERS: LazyLock<Vec<(&str, KnownServer)>> =
        LazyLock::new(|| STARTERS.iter().filter_map(|(name, text)| Some((*name, server_in(text).ok()?))).collect());
    &SERVERS
}

/// Parses the indented lines under `server:` alone, so that recognising a server does not cost sixty whole files.
fn server_in(text: &str) -> serde_yaml::Result<KnownServer> {
    let below = text.lines().skip_while(|line| !line.starts_with("server:")).skip(1);
    let block = below.take_while(|line| line.is_empty() || line.starts_with([' ', '#']));
    serde_yaml::from_str(&block.collect::<Vec<_>>().join("\n"))
}

/// The starter for `system`, over those that it extends.
pub(crate) fn load(system: &str) -> Result<Option<Arc<Mapping>>> {
    load_for(system, &[])
}

fn load_for(system: &str, extenders: &[&str]) -> Result<Option<Arc<Mapping>>> {
    let Some(&(name, text)) = STARTERS.iter().find(|(name, _)| *name == system) else { return Ok(None) };
    let chain = lengthened(extenders, name)?;
    let mut mapping: Mapping = yaml::parse_own(text, Path::new(name))?;
    mapping.built_in_as = Some(name);
    if let Some(base) = &mapping.extends {
        let unknown = || Error::new(format!("the starter '{name}' extends '{base}', which is not a starter"));
        mapping.base = Some(load_for(base, &chain)?.ok_or_else(unknown)?);
    }
    Ok(Some(Arc::new(mapping)))
}

/// A chain of mappings, of which each extends the next, with one more at its end.
pub(super) fn lengthened<'a>(chain: &[&'a str], next: &'a str) -> Result<Vec<&'a str>> {
    let longer = [chain, &[next]].concat();
    if chain.contains(&next) {
        return Err(Error::new(format!("mappings extend each other in a circle: {}", longer.join(" extends ")))
            .with_hint("remove one `extends`, or write `extends: starter` for the starter of a file's own name"));
    }
    if longer.len() > LONGEST_CHAIN {
        return Err(Error::new(format!("over {LONGEST_CHAIN} mappings extend each other: {}", longer.join(", "))));
    }
    Ok(longer)
}
