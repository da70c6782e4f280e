//! Client config files: moving their servers behind the gateway, back again, and noticing drift.

mod add;
mod carry;
mod carry_child;
mod carry_remote;
mod clients;
mod destination;
mod document;
mod drift;
mod files;
mod gateway_entry;
mod known;
mod locations;
mod migration;
mod names;
mod plan;
#[cfg(test)]
mod properties;
mod references;
mod registry;
pub(crate) mod running;
mod scope;
mod switches;
mod undo;
mod wiring;
mod yaml_text;

pub(crate) use add::{NewUpstream, Reach, add};
pub(crate) use drift::{ConfigInUse, Drift, configs_in_use};
pub(crate) use files::absolute;
pub(crate) use known::{SLOW_START, starter, starts_slowly};
pub(crate) use locations::{ClientFile, Places};
pub(crate) use plan::{Plan, Report, WantedCore, Wishes};
pub(crate) use registry::name_mappings_dir;
pub(crate) use undo::{Restored, companions, restore};

/// What `doctor` would report, a line each. It reads files, so it blocks.
pub(crate) fn drift_lines() -> Vec<String> {
    let Ok(places) = Places::here() else { return Vec::new() };
    let Drift { findings, warnings } = Drift::find(&places.existing(), &places);
    findings.iter().map(ToString::to_string).chain(warnings).collect()
}
