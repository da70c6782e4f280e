//! Warnings about rules that a config's core may not honour.

use crate::config::{Config, CoreConfig};

/// What is lost on a core that does not honour a config's profile.
pub(crate) const ONLY_DENY_AND_HOLD: &str = "only `deny` and `hold` rules bind on reeflex-core: `allow`, free reads and \
    the profile's budgets need `core: local`, or a `reeflex-mcp core` whose REEFLEX_PROFILE names the profile";

/// For a command that does not ask the core what it honours.
pub(crate) fn unhonoured_rules(config: &Config) -> Option<String> {
    (config.core != CoreConfig::Local && config.rulebook.relaxes()).then(|| ONLY_DENY_AND_HOLD.into())
}

/// The same for a rule with `approvers`.
pub(crate) fn uncounted_approvers(config: &Config) -> Option<String> {
    let rule = &config.rulebook.counts_approvers()?.name;
    Some(match config.core {
        CoreConfig::Local => format!(
            "rule '{rule}' needs several approvers, and a name given with `--as` is not verified, so it does not count: \
             they approve in a team's console, or with their own tokens, through a `reeflex-mcp core` on the same database"
        ),
        CoreConfig::Remote(_) => format!(
            "rule '{rule}' needs several approvers, which only `reeflex-mcp core` can count: on reeflex-core its calls \
             are refused (`doctor --connect` asks which this is)"
        ),
    })
}
