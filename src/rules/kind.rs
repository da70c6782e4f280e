//! The narrow kind of a held call, which is what a grant covers: for each held part, its command prefix, folder and host.
//!
//! It takes the same certainty as an `allow`. A call with any part in doubt has no kind, and no grant covers it.

use super::cause::can_be_shown;
use super::items::{self, Item, Subject};
use super::rulebook::Rulebook;
use super::surroundings::Surroundings;
use crate::classify::{Certainty, Class, Folders, TouchedHost, TouchedPath};
use crate::decision::{CallKind, Fact, Facts, HeldPart, Then};

const MOST_PARTS: usize = 32;
const LONGEST_TEXT: usize = 512;
const NEVER_GRANTED: [Fact; 3] = [Fact::Money, Fact::Unreadable, Fact::FetchedCode];

/// A held call, with all that its kind depends on besides the rules.
pub(crate) struct KindOf<'a> {
    /// The full name.
    pub tool: &'a str,
    pub class: &'a Class,
    pub facts: Facts,
    pub around: &'a Surroundings,
    pub folders: &'a Folders,
    /// An operator's own policy may hold any part, and not only those that a rule or the class would.
    pub with_every_part: bool,
}

impl KindOf<'_> {
    pub(crate) fn under(&self, book: &Rulebook) -> Option<CallKind> {
        let mut is_sure = self.class.money.is_none() && !NEVER_GRANTED.iter().any(|fact| self.facts.has(*fact));
        let mut parts = Vec::new();
        items::visit(self.class, (!book.is_empty()).then_some(self.around), |item| {
            let rule = book.first_match(&item, self.tool, self.around).map(|(_, rule)| rule);
            let holding = rule.filter(|rule| rule.then != Then::Allow);
            let is_held = holding.is_some() || rule.is_none() && item.is_drastic;
            if is_sure && (is_held || self.with_every_part && !item.is_only_the_folder) {
                let found = self
                    .parts_of(&item, HeldPart { rule: holding.map(|rule| rule.name.clone()), ..HeldPart::default() });
                is_sure = found.is_some() && parts.len() <= MOST_PARTS;
                found.into_iter().flatten().for_each(|part| parts.extend((!parts.contains(&part)).then_some(part)));
            }
        });
        (is_sure && (1..=MOST_PARTS).contains(&parts.len())).then_some(CallKind {
            axes: self.class.axes,
            facts: self.facts,
            other_arguments: None,
            parts,
        })
    }

    fn parts_of(&self, item: &Item<'_>, of_rule: HeldPart) -> Option<Vec<HeldPart>> {
        let command = match &item.part.command {
            Some(command) => Some(if_grantable(command.prefix.clone().filter(|_| command.is_plain)?)?),
            // It would stand for every line that the tool runs.
            None if self.class.parts.len() > 1 && matches!(item.subject, Subject::Act) => return None,
            None => None,
        };
        let bare = HeldPart { command, fact: item.fact, ..of_rule };
        let at_path = |path: String| Some(HeldPart { path: Some(if_grantable(path)?), ..bare.clone() });
        let at_host =
            |host: &TouchedHost| Some(HeldPart { host: Some(if_grantable(host.name.clone())?), ..bare.clone() });
        match item.subject {
            Subject::Path(path) if matches!(path.certainty, Certainty::Declared | Certainty::Possible) => {
                Some(vec![at_path(self.reach_of(path, true)?)?])
            }
            Subject::Host(host) if host.certainty == Certainty::Declared => Some(vec![at_host(host)?]),
            Subject::Path(_) | Subject::Host(_) => None,
            // Even a guessed place can narrow what an act covers.
            Subject::Act => {
                let paths = item.part.paths.iter().map(|path| at_path(self.reach_of(path, has_an_ending(&path.path))?));
                let hosts =
                    item.part.hosts.iter().map(|host| at_host(host).filter(|_| host.certainty != Certainty::Computed));
                let places: Vec<_> = paths.chain(hosts).take(MOST_PARTS + 1).collect::<Option<_>>()?;
                match item.part.command.as_ref().and_then(|command| command.folder.clone()) {
                    _ if !places.is_empty() => Some(places),
                    Some(folder) => Some(vec![HeldPart { folder: Some(if_grantable(folder)?), ..bare }]),
                    None => Some(vec![bare]),
                }
            }
        }
    }

    /// With `siblings`, all that is in the same folder, unless that is as wide as the home folder.
    fn reach_of(&self, path: &TouchedPath, siblings: bool) -> Option<String> {
        let is_narrow =
            |folder: &&str| !folder.is_empty() && (!path.is_absolute() || self.folders.could_be_a_project(folder));
        let folder = path.path.rsplit_once('/').map(|(folder, _)| folder).filter(is_narrow);
        let name = path.path.rsplit('/').next().unwrap_or_default();
        let reach = match folder.filter(|_| siblings && !name.starts_with('.') || path.path.contains(['*', '?'])) {
            // Taking all that is in a folder is as good as taking the folder.
            Some(folder) if name.trim_matches(['*', '.']).is_empty() => folder.to_owned(),
            Some(folder) => format!("{folder}/"),
            None => path.path.clone(),
        };
        (path.certainty != Certainty::Computed).then_some(reach)
    }
}

fn has_an_ending(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'))
}

/// `None` for text that is too long, has a wildcard, or would be shown otherwise than it is.
fn if_grantable(text: String) -> Option<String> {
    (text.len() <= LONGEST_TEXT && !text.contains(['*', '?']) && can_be_shown(&text)).then_some(text)
}
