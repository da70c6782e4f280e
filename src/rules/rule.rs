//! One rule, checked and compiled, and whether it matches an item.

use super::commands::CommandPattern;
use super::items::{Item, Subject};
use super::places::{self, PathPattern};
use super::surroundings::Surroundings;
use super::written::WrittenRule;
use crate::classify::{Access, Part, TouchedHost, TouchedPath, alternatives, fits};
use crate::decision::{Fact, Facts, Then, Verb};
use crate::support::scalars::Words;

/// With these, `context.ruling` stays under 16 KiB however its text is escaped.
const LONGEST_NAME: usize = 100;
const LONGEST_MESSAGE: usize = 2000;
const MOST_APPROVERS: u8 = 10;

/// A key that is `None` was left out, and matches anything.
#[derive(Debug)]
pub(crate) struct Rule {
    pub name: String,
    pub then: Then,
    pub written: WrittenRule,
    pub(super) tools: Option<Vec<String>>,
    pub(super) verbs: Option<Vec<Verb>>,
    pub(super) commands: Option<Vec<CommandPattern>>,
    pub(super) paths: Option<Vec<PathPattern>>,
    pub(super) hosts: Option<Vec<String>>,
    pub(super) facts: Option<Facts>,
    pub(super) groups: Option<Vec<String>>,
}

fn each<T>(words: &Option<Words>, read: impl Fn(&str) -> Result<T, String>) -> Result<Option<Vec<T>>, String> {
    words.as_ref().map(|words| words.0.iter().map(|word| read(word)).collect()).transpose()
}

/// A build writes to the folder that it runs in, but that folder is not what the command is about.
fn works_on_its_paths(part: &Part) -> bool {
    let Some(command) = &part.command else { return true };
    let is_named = |path: &TouchedPath| {
        let name = path.path.rsplit('/').next().unwrap_or_default();
        command.words.iter().skip(1).any(|word| word.trim_end_matches('/').ends_with(name))
    };
    part.paths.iter().any(|path| path.access != Access::Write || is_named(path))
}

impl Rule {
    /// `number` names a rule that has no name.
    pub(super) fn new(mut written: WrittenRule, number: usize) -> Result<Self, String> {
        let name = written.name.as_deref().map_or(format!("rule-{number}"), |name| name.trim().to_owned());
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(format!("a name is one line of 1 to {LONGEST_NAME} bytes"));
        }
        written.name = Some(name.clone());
        written.message =
            written.message.map(|message| message.trim().to_owned()).filter(|message| !message.is_empty());
        if written.message.as_ref().is_some_and(|message| message.len() > LONGEST_MESSAGE) {
            return Err(format!("its message is over {LONGEST_MESSAGE} bytes"));
        }
        if written.access.is_some() && written.paths.is_none() {
            return Err("`access` narrows `paths`, which it lacks".into());
        }
        if written.approvers.is_some() && written.then != Then::Hold {
            return Err(format!(
                "`approvers` needs `then: hold`, since nobody is asked about `then: {}`",
                written.then
            ));
        }
        if written.approvers.is_some_and(|people| !(1..=MOST_APPROVERS).contains(&people)) {
            return Err(format!("`approvers` is a number of people, from 1 to {MOST_APPROVERS}"));
        }
        let choices = |glob: &str| alternatives(glob.trim()).ok_or(format!("`{glob}` has too many alternatives"));
        let hosts = each(&written.hosts, choices)?.map(|hosts| hosts.concat());
        Ok(Self {
            name,
            then: written.then,
            tools: each(&written.tools, choices)?.map(|globs| globs.concat()),
            verbs: each(&written.verbs, str::parse).map_err(|cause| format!("verbs: {cause}"))?,
            commands: each(&written.commands, CommandPattern::new)?,
            paths: each(&written.paths, PathPattern::new)?,
            hosts: hosts.map(|hosts| hosts.iter().map(|host| places::host_pattern(host)).collect()),
            facts: each(&written.facts, str::parse::<Fact>)
                .map_err(|cause| format!("facts: {cause}"))?
                .map(Facts::from_iter),
            groups: written.groups.clone().map(|groups| groups.0),
            written,
        })
    }

    pub(super) fn matches(&self, item: &Item<'_>, tool: &str, around: &Surroundings) -> bool {
        let is_the_command = |pattern: &CommandPattern| match &item.part.command {
            Some(command) if self.then == Then::Allow => pattern.starts(command),
            Some(command) => pattern.may_be(command),
            None => false,
        };
        self.facts.is_none_or(|facts| item.fact.is_some_and(|fact| facts.has(fact)))
            && self.verbs.as_ref().is_none_or(|verbs| verbs.contains(&item.part.impact.verb))
            && self
                .commands
                .as_ref()
                .is_none_or(|patterns| item.part.command.is_some() && patterns.iter().any(is_the_command))
            && self.tools.as_ref().is_none_or(|globs| globs.iter().any(|glob| fits(glob, tool)))
            && self.groups.as_ref().is_none_or(|groups| groups.iter().any(|group| around.groups.contains(group)))
            && self.matches_places(item, around)
    }

    fn matches_places(&self, item: &Item<'_>, around: &Surroundings) -> bool {
        let paths_fit =
            || self.paths.is_none() || self.fits_places(&item.part.paths, |path| self.matches_path(path, around));
        let hosts_fit = || self.hosts.is_none() || self.fits_places(&item.part.hosts, |host| self.matches_host(host));
        match item.subject {
            _ if self.paths.is_none() && self.hosts.is_none() => !item.is_only_the_folder,
            Subject::Path(path) => self.matches_path(path, around) && hosts_fit(),
            Subject::Host(host) => self.matches_host(host) && paths_fit(),
            Subject::Act => self.speaks_of_the_act(item) && paths_fit() && hosts_fit(),
        }
    }

    /// An `allow` needs all of them, and a `deny` or `hold` only one.
    fn fits_places<T>(&self, places: &[T], test: impl Fn(&T) -> bool) -> bool {
        if self.then == Then::Allow { !places.is_empty() && places.iter().all(test) } else { places.iter().any(test) }
    }

    /// Allowing a folder allows what is done to its files, and not a force push that is run from it.
    fn speaks_of_the_act(&self, item: &Item<'_>) -> bool {
        let names_it = self.commands.is_some() || self.tools.is_some() && !item.is_of_a_line;
        let is_about_its_places = match item.fact {
            None => self.paths.is_none() || works_on_its_paths(item.part),
            // Allowing the folder of an attachment does not allow a mass mailing.
            Some(Fact::FarReaching) => self.paths.is_none() || item.part.paths.iter().any(|path| path.access.changes()),
            Some(Fact::SendsData) => self.hosts.is_some(),
            Some(_) => false,
        };
        self.facts.is_some() || self.then == Then::Allow && (names_it || is_about_its_places)
    }

    fn matches_path(&self, path: &TouchedPath, around: &Surroundings) -> bool {
        self.paths.iter().flatten().any(|pattern| match self.then {
            Then::Allow => pattern.surely_matches(path, self.written.access, around),
            Then::Hold | Then::Deny => pattern.may_match(path, self.written.access, around),
        })
    }

    fn matches_host(&self, host: &TouchedHost) -> bool {
        let test = if self.then == Then::Allow { places::host_surely_matches } else { places::host_may_match };
        self.hosts.iter().flatten().any(|pattern| test(pattern, host))
    }

    /// How many people must approve, if that is more than one.
    pub(crate) fn several_approvers(&self) -> Option<u8> {
        self.written.approvers.filter(|people| *people > 1)
    }

    /// Whether a line of `tool` that cannot be read might match it.
    pub(super) fn could_match_unread(&self, tool: &str) -> bool {
        self.needs_arguments() && self.tools.as_ref().is_none_or(|globs| globs.iter().any(|glob| fits(glob, tool)))
    }

    /// Whether it can match only a call whose arguments are known.
    pub(crate) fn needs_arguments(&self) -> bool {
        self.commands.is_some() || self.paths.is_some() || self.hosts.is_some()
    }

    /// For a rule that matches `item`: whether it names these credentials, and not merely a folder or a tool that has them.
    pub(super) fn names_credentials_of(&self, item: &Item<'_>, around: &Surroundings) -> bool {
        match (item.subject, &item.part.command) {
            (Subject::Path(path), _) => self.paths.iter().flatten().any(|pattern| {
                pattern.surely_matches(path, self.written.access, around)
                    && pattern.glob.names_credentials(&around.workspace.folders)
            }),
            _ if self.facts.is_some() => true,
            (_, Some(command)) => self.commands.iter().flatten().any(|pattern| pattern.spells_out(command)),
            (_, None) => false,
        }
    }
}
