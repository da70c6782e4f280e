//! Checks a config's rules against its upstreams.

use super::workspace;
use crate::config::Config;
use crate::config::mappings::Mappings;
use crate::rules::{Offered, Surroundings};

/// Each warning with its rule's name. `listed` gives an upstream's tools by their full names, if they are known.
pub(crate) fn rule_warnings<'a>(
    config: &'a Config,
    mappings: &Mappings,
    listed: impl Fn(&str) -> Option<Vec<String>>,
) -> Vec<(&'a str, String)> {
    if config.rulebook.is_empty() {
        return Vec::new();
    }
    let (mut tools, mut has_command_lines) = (Vec::new(), false);
    for upstream in &config.upstreams {
        let any = || vec![upstream.full_name("*")];
        tools.extend(listed(&upstream.name).unwrap_or_else(any));
        has_command_lines |= mappings
            .settings_for(upstream)
            .mapping
            .is_some_and(|mapping| mapping.tools().any(|tool| mapping.takes_a_line(tool)));
    }
    let around = Surroundings { workspace: workspace::of(&[]).into(), ..Surroundings::default() };
    let has_groups = config.service.jwt.iter().any(|issuer| issuer.groups_claim.is_some());
    config.rulebook.warnings(&Offered { tools: &tools, has_command_lines, has_groups }, &around)
}
