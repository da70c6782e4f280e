//! All the rules in force, in order, and what they make of a call.

use serde::Serialize;

use super::cause::Cause;
use super::items::{self, Item, Subject};
use super::profile;
use super::rule::Rule;
use super::surroundings::Surroundings;
use super::written::WrittenRule;
use crate::classify::{Class, Part, TouchedPath};
use crate::decision::{Environment, Fact, Facts, Profile, Ruling, Then};
use crate::support::error::{Error, Result};
use crate::support::limits;
use crate::support::scalars::Words;

const MOST_CAUSES: usize = 8;

#[derive(Debug)]
pub(crate) struct Rulebook {
    pub profile: Profile,
    pub(super) own: Vec<Rule>,
    /// What the operator's rules need after them, when no profile provides it.
    implied: Option<Rule>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    Profile,
    Config,
    Implied,
}

pub(crate) struct Judgement {
    /// With no profile and no rules there is none.
    pub ruling: Option<Ruling>,
    /// Those of the class, and those that come of where the call is made.
    pub facts: Facts,
    /// Why a rule or its class would stop it.
    pub causes: Vec<Cause>,
}

impl Rulebook {
    pub(crate) fn new(profile: Profile, written: Vec<WrittenRule>) -> Result<Self> {
        if written.len() > limits::RULES {
            return Err(Error::new(format!("`rules` lists more than {} rules", limits::RULES)));
        }
        let mut book = Self { profile, own: Vec::new(), implied: None };
        for (number, written) in (1..).zip(written) {
            let place = written.name.as_ref().map_or(format!("rule {number}"), |name| format!("rule '{name:.100}'"));
            let rule = Rule::new(written, number).map_err(|cause| Error::new(cause).within(&place))?;
            if book.own.iter().any(|other| other.name == rule.name) {
                return Err(Error::new(format!("{place} is listed twice")).with_hint("give each rule its own name"));
            }
            book.own.push(rule);
        }
        let implied = hold_for_unreadable_lines(&book.own).filter(|_| profile == Profile::Strict);
        book.implied = implied.map(|rule| Rule::new(rule, 0)).transpose().map_err(Error::new)?;
        Ok(book)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.profile == Profile::Strict && self.own.is_empty()
    }

    /// Whether it has anything that only the bundled core honours.
    pub(crate) fn relaxes(&self) -> bool {
        self.profile != Profile::Strict || self.own.iter().any(|rule| rule.then == Then::Allow)
    }

    pub(crate) fn in_order(&self) -> impl Iterator<Item = (Origin, &Rule)> {
        let built_in = profile::rules_of(self.profile);
        let of_profile = |rule| (Origin::Profile, rule);
        let first = built_in.always.iter().chain(&built_in.unless_named).map(of_profile);
        let last = built_in.rules.iter().map(of_profile).chain(self.implied.iter().map(|rule| (Origin::Implied, rule)));
        first.chain(self.own.iter().map(|rule| (Origin::Config, rule))).chain(last)
    }

    /// `tool` is the full name.
    pub(crate) fn judge(
        &self,
        tool: &str,
        class: &Class,
        environment: Environment,
        around: &Surroundings,
    ) -> Judgement {
        let mut judgement = Judgement { ruling: None, facts: class.facts(), causes: Vec::new() };
        // Of two rules that are as severe, the operator's own is the one to name.
        let (mut worst, mut keeps_its_class) = (None::<((Then, Option<u8>, bool), &Rule)>, false);
        items::visit(class, (!self.is_empty()).then_some(around), |item| {
            judgement.facts |= Facts::from_iter(item.fact);
            let found = self.first_match(&item, tool, around);
            keeps_its_class |= found.is_none() && item.is_drastic;
            let is_stopped = found.map_or(item.is_drastic, |(_, rule)| rule.then != Then::Allow);
            if is_stopped && judgement.causes.len() < MOST_CAUSES {
                judgement.causes.extend(Some(Cause::of(&item)).filter(|cause| !judgement.causes.contains(cause)));
            }
            let ranked =
                found.map(|(origin, rule)| ((rule.then, rule.several_approvers(), origin == Origin::Config), rule));
            worst = ranked.filter(|(rank, _)| worst.is_none_or(|(highest, _)| *rank > highest)).or(worst);
        });
        let rule = worst.map(|(_, rule)| rule).filter(|rule| rule.then != Then::Allow || !keeps_its_class);
        judgement.ruling = (!self.is_empty()).then(|| Ruling {
            approvers: rule.and_then(|rule| self.approvers_for(rule, tool, judgement.facts)),
            axes: class.axes,
            environment,
            facts: judgement.facts,
            message: rule.and_then(|rule| rule.written.message.clone()),
            profile: self.profile,
            rule: rule.map(|rule| rule.name.clone()),
            then: rule.map(|rule| rule.then),
        });
        judgement
    }

    /// Making a line unreadable must not be a way to need fewer people.
    fn approvers_for(&self, rule: &Rule, tool: &str, facts: Facts) -> Option<u8> {
        let is_unread = rule.then == Then::Hold && facts.has(Fact::Unreadable);
        let at_stake = self.own.iter().filter(|other| is_unread && other.could_match_unread(tool));
        at_stake.chain([rule]).filter_map(Rule::several_approvers).max()
    }

    /// The first rule that asks for several people.
    pub(crate) fn counts_approvers(&self) -> Option<&Rule> {
        self.own.iter().find(|rule| rule.several_approvers().is_some())
    }

    /// The rule that denies or holds reading the file at a `file:` URI, which no tool does.
    pub(crate) fn stops_reading(&self, uri: &str, around: &Surroundings) -> Option<&Rule> {
        let part = Part::reading(TouchedPath::read(uri, &around.workspace.folders));
        let items = part.paths.iter().flat_map(|path| {
            let of_ours = Facts::from_iter(around.reads_our_tokens(path).then_some(Fact::Credentials));
            let facts = (path.facts | of_ours).iter().map(Some).chain([None]);
            // So marked, the bare path is matched only by a rule that has `paths`.
            facts.map(|fact| Item {
                part: &part,
                subject: Subject::Path(path),
                fact,
                is_of_a_line: false,
                is_drastic: false,
                is_only_the_folder: fact.is_none(),
            })
        });
        items
            .filter_map(|item| self.first_match(&item, "", around))
            .map(|(_, rule)| rule)
            .find(|rule| rule.then != Then::Allow)
    }

    pub(super) fn first_match(&self, item: &Item<'_>, tool: &str, around: &Surroundings) -> Option<(Origin, &Rule)> {
        let built_in = profile::rules_of(self.profile);
        let matches = |rule: &&Rule| rule.matches(item, tool, around);
        if let Some(rule) = built_in.always.iter().find(matches) {
            return Some((Origin::Profile, rule));
        }
        let mut own = self.own.iter().filter(matches).map(|rule| (Origin::Config, rule));
        if let Some(guard) = built_in.unless_named.iter().find(matches) {
            // An earlier `deny` or `hold` of the operator's keeps a later `allow` from lifting it.
            let decisive = own.find(|(_, rule)| rule.then != Then::Allow || rule.names_credentials_of(item, around));
            return decisive.filter(|(_, rule)| rule.then == Then::Allow).or(Some((Origin::Profile, guard)));
        }
        let implied = || Some((Origin::Implied, self.implied.iter().filter(|_| item.is_of_a_line).find(matches)?));
        own.next().or_else(|| Some((Origin::Profile, built_in.rules.iter().find(matches)?))).or_else(implied)
    }
}

/// A line that cannot be read may do what a `deny` or `hold` on commands, paths or hosts is there to stop.
fn hold_for_unreadable_lines(own: &[Rule]) -> Option<WrittenRule> {
    let at_stake = Vec::from_iter(own.iter().filter(|rule| rule.then != Then::Allow && rule.needs_arguments()));
    let tools: Option<Vec<_>> = at_stake.iter().map(|rule| Some(rule.written.tools.as_ref()?.0.clone())).collect();
    let groups: Option<Vec<_>> = at_stake.iter().map(|rule| rule.groups.clone()).collect();
    (!at_stake.is_empty()).then(|| WrittenRule {
        name: Some("cannot-be-inspected".into()),
        tools: tools.map(|tools| Words(tools.concat())),
        groups: groups.map(|groups| Words(groups.concat())),
        facts: Some(Words(vec![Fact::Unreadable.to_string()])),
        message: Some("The gateway cannot read all of this line, so it cannot tell whether a rule covers it.".into()),
        ..WrittenRule::for_any_call(Then::Hold)
    })
}
