//! Rules that can never match, or that an earlier one hides.

use super::rule::Rule;
use super::rulebook::Rulebook;
use super::surroundings::Surroundings;
use super::written::PathAccess;
use crate::classify::fits;
use crate::decision::{Fact, Profile, Then, Verb};

/// What a config's upstreams offer.
pub(crate) struct Offered<'a> {
    /// Full names. `crm__*` stands for the tools of an upstream that has not been asked.
    pub tools: &'a [String],
    pub has_command_lines: bool,
    pub has_groups: bool,
}

impl Rulebook {
    /// Each with the name of the rule that it is about.
    pub(crate) fn warnings(&self, offered: &Offered<'_>, around: &Surroundings) -> Vec<(&str, String)> {
        let mut warnings = Vec::new();
        for (index, rule) in self.own.iter().enumerate() {
            let hider = self.own.iter().take(index).find(|earlier| hides(earlier, rule, around));
            let is_protected =
                self.profile != Profile::Strict && rule.then != Then::Deny && rule.facts == Some(Fact::Gateway.into());
            let hidden = hider.map(|earlier| earlier.name.as_str()).or(is_protected.then_some("protect-gateway"));
            let hidden = hidden
                .map(|earlier| format!("is hidden by the earlier rule '{earlier}', which matches all that it does"));
            let found = mistakes(rule, offered).into_iter().chain(hidden);
            warnings.extend(found.map(|problem| (rule.name.as_str(), format!("rule '{}' {problem}", rule.name))));
        }
        warnings
    }
}

fn mistakes(rule: &Rule, offered: &Offered<'_>) -> Vec<String> {
    let mut found = Vec::new();
    let mut never = |what: &str, why: &str| found.push(format!("can never match {what}: {why}"));
    for (key, _) in rule.written.lists().filter(|(_, list)| list.is_empty()) {
        never("a call", &format!("its `{key}` is empty"));
    }
    for glob in rule.tools.iter().flatten().filter(|glob| !offered.tools.iter().any(|tool| may_name(glob, tool))) {
        never(&format!("the tool `{glob}`"), "no upstream has such a tool, whose full name is <upstream>__<tool>");
    }
    if rule.commands.is_some() && !offered.has_command_lines {
        never("a command", "no upstream's mapping has a `shell:` argument");
    }
    if rule.groups.is_some() && !offered.has_groups {
        never("a group", "no issuer in `service.jwt` has a `groups_claim`");
    }
    for command in rule.commands.iter().flatten() {
        let name = format!("its command `{}`", command.program);
        if command.has_a_folder && rule.then == Then::Allow {
            never(&name, "`allow` matches no program that is named with a folder, so use `paths` and `facts`");
        } else if command.arguments.iter().any(|word| matches!(word.as_str(), "|" | "&&" | "||" | ";" | ">" | ">>")) {
            never(&name, "each command of a line is matched by itself, with no operator");
        }
    }
    for host in
        rule.hosts.iter().flatten().filter(|host| host.contains('/') || host.contains(':') && !host.ends_with(']'))
    {
        never(&format!("the host `{host}`"), "a host has no scheme, port or path");
    }
    for path in rule.paths.iter().flatten().map(|pattern| pattern.glob.as_str()).filter(|path| path.starts_with('$')) {
        never(&format!("the path `{path}`"), "only `~` and `$HOME` are expanded");
    }
    if rule.written.access == Some(PathAccess::Write) && rule.verbs.as_deref() == Some(&[Verb::Read]) {
        never("a call", "a read writes no path");
    }
    found
}

/// `tool` may end in `*`.
fn may_name(glob: &str, tool: &str) -> bool {
    let Some(prefix) = tool.strip_suffix('*') else { return fits(glob, tool) };
    let fixed = glob.split(['*', '?']).next().unwrap_or(glob);
    fixed.starts_with(prefix) || fixed.len() < glob.len() && prefix.starts_with(fixed)
}

fn hides(earlier: &Rule, later: &Rule, around: &Surroundings) -> bool {
    fn covers<T>(wide: &Option<Vec<T>>, narrow: &Option<Vec<T>>, covers_one: impl Fn(&T, &T) -> bool) -> bool {
        let Some(wide) = wide else { return true };
        narrow.as_ref().is_some_and(|narrow| {
            !narrow.is_empty() && narrow.iter().all(|one| wide.iter().any(|wide| covers_one(wide, one)))
        })
    }

    let folders = &around.workspace.folders;
    let facts = |rule: &Rule| rule.facts.map(|facts| Vec::from_iter(facts.iter()));
    // The profile guards credentials from a wider `allow`, and so leaves them to the one that names them.
    let names_credentials = |rule: &Rule| {
        rule.facts.is_some_and(|facts| facts.has(Fact::Credentials))
            || rule.paths.iter().flatten().any(|path| path.glob.names_credentials(folders))
    };
    let lifts_more = earlier.then == Then::Allow
        && later.then == Then::Allow
        && names_credentials(later)
        && !names_credentials(earlier);
    !lifts_more
        && covers(&earlier.tools, &later.tools, |wide, narrow| fits(wide, narrow))
        && covers(&earlier.hosts, &later.hosts, |wide, narrow| fits(wide, narrow))
        && covers(&earlier.groups, &later.groups, PartialEq::eq)
        && covers(&earlier.verbs, &later.verbs, PartialEq::eq)
        && covers(&facts(earlier), &facts(later), PartialEq::eq)
        && covers(&earlier.commands, &later.commands, |wide, narrow| {
            wide.starts_words(&[std::slice::from_ref(&narrow.program), &narrow.arguments].concat())
        })
        && earlier.written.access.is_none_or(|access| later.written.access == Some(access))
        && covers(&earlier.paths, &later.paths, |wide, narrow| {
            wide.covers(&folders.resolve(narrow.glob.as_str()), false, around)
        })
}
