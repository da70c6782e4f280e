//! The narrowest `allow` rules that would let stopped calls run.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::cause::Cause;
use super::written::WrittenRule;
use crate::decision::{Fact, Facts, Then};
use crate::support::limits;
use crate::support::scalars::Words;

/// With fewer names than this, a folder may be a home folder or the system's.
const SHALLOWEST_FOLDER: usize = 3;

#[derive(Debug, Serialize)]
pub(crate) struct Proposal {
    /// The rule, or the policy's, that stops these calls now.
    pub stopped_by: String,
    pub calls: u64,
    pub rule: WrittenRule,
    /// The rule as one item of `rules:`.
    pub yaml: String,
    /// It would let the agent see a credential, or send one out.
    pub exposes_a_secret: bool,
}

#[derive(Default)]
pub(crate) struct Proposals(IndexMap<(String, GroupKey), Group>);

/// What the calls of one group have in common, besides their tool.
#[derive(PartialEq, Eq, Hash)]
enum GroupKey {
    Tool(Option<Fact>),
    /// A program, up to its first operand.
    Command(Vec<String>, Option<Fact>),
    /// A folder, or one file where its folder would be too much.
    Place(String),
    Host(String),
}

struct Group {
    stopped_by: String,
    calls: u64,
    last_call: u64,
    /// `None` once a call was stopped for no fact.
    facts: Option<Facts>,
    /// What all its commands start with.
    words: Vec<String>,
    /// Its one path, while it has only one.
    path: Option<String>,
}

impl Proposals {
    /// `tool` is the full name, and `call` a number that no other call has.
    pub(crate) fn add(&mut self, call: u64, tool: &str, stopped_by: &str, causes: &[Cause]) {
        if tool.contains(['*', '?', '{', '}']) || causes.iter().any(|cause| cause.fact == Some(Fact::Gateway)) {
            return;
        }
        for (cause, common) in causes.iter().filter_map(|cause| Some((cause, GroupKey::of(cause)?))) {
            let key = (tool.to_owned(), common);
            if self.0.len() >= limits::RULES && !self.0.contains_key(&key) {
                continue;
            }
            let (words, path, facts) = (cause.command.clone(), cause.path.clone(), Some(Facts::NONE));
            let group = self.0.entry(key).or_insert(Group {
                stopped_by: stopped_by.into(),
                calls: 1,
                last_call: call,
                facts,
                words,
                path,
            });
            group.calls += u64::from(std::mem::replace(&mut group.last_call, call) != call);
            group.facts = group.facts.zip(cause.fact).map(|(facts, fact)| facts | fact);
            group
                .words
                .truncate(group.words.iter().zip(&cause.command).take_while(|(one, other)| one == other).count());
            group.path = group.path.take().filter(|path| Some(path) == cause.path.as_ref());
        }
    }

    /// The busiest first.
    pub(crate) fn finish(mut self) -> Vec<Proposal> {
        self.0.sort_by_cached_key(|_, group| Reverse(group.calls));
        self.0.into_iter().map(|((tool, common), group)| group.proposal(tool, common)).collect()
    }
}

impl GroupKey {
    fn of(cause: &Cause) -> Option<Self> {
        if let Some(path) = &cause.path {
            let is_usable = |folder: &&str| {
                folder.matches('/').count() >= SHALLOWEST_FOLDER && cause.fact != Some(Fact::Credentials)
            };
            return Some(Self::Place(
                path.rsplit_once('/').map(|(folder, _)| folder).filter(is_usable).unwrap_or(path).into(),
            ));
        }
        let operand = cause.command.iter().skip(1).position(|word| !word.starts_with('-'));
        let start = cause.command.iter().take(operand.map_or(usize::MAX, |at| at + 2)).cloned();
        match &cause.host {
            Some(host) => Some(Self::Host(host.clone())),
            None if !cause.command.is_empty() => Some(Self::Command(start.collect(), cause.fact)),
            None => (!cause.is_partial).then_some(Self::Tool(cause.fact)),
        }
    }
}

impl Group {
    fn proposal(self, tool: String, common: GroupKey) -> Proposal {
        let one = |word: String| Some(Words(vec![word]));
        let mut rule = WrittenRule { tools: one(tool), ..WrittenRule::for_any_call(Then::Allow) };
        match common {
            GroupKey::Tool(_) => {}
            GroupKey::Command(..) => {
                rule.commands = one(shlex::try_join(self.words.iter().map(String::as_str)).unwrap_or_default())
            }
            // `?` stands for a character that a glob would read in another way.
            GroupKey::Place(folder) => {
                rule.paths = one(self.path.unwrap_or(folder + "/**").replace(['[', ']', '{', '}', '\\'], "?"))
            }
            GroupKey::Host(host) => rule.hosts = one(host),
        }
        rule.facts = self.facts.map(|facts| Words(facts.iter().map(|fact| fact.to_string()).collect()));
        let lists = rule.lists().map(|(key, list)| format!("{key}: {}, ", serde_json::Value::from(list)));
        let conditions = lists.collect::<String>();
        // The same rule gets the same name in every report, and another rule gets another.
        let reason = self.facts.and_then(|facts| facts.iter().next()).map_or("call", Fact::as_str).replace('_', "-");
        let name = format!("allow-{reason}-{:.4}", crate::decision::canonical::sha256(&conditions));
        let yaml = format!("{{name: {name}, {conditions}then: allow}}");
        Proposal {
            stopped_by: self.stopped_by,
            calls: self.calls,
            rule: WrittenRule { name: Some(name), ..rule },
            yaml,
            exposes_a_secret: self
                .facts
                .is_some_and(|facts| facts.has(Fact::Credentials) || facts.has(Fact::SecretSent)),
        }
    }
}
