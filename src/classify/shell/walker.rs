//! What is known at one point of a line, and the parts found so far.

use std::collections::HashMap;
use std::rc::Rc;

use super::effect::Effect;
use super::syntax::{Dialect, Stage, TOO_LARGE};
use super::value::{Stream, Value};
use crate::classify::impact::Impact;
use crate::classify::parts::{Command, Part};
use crate::classify::paths::{Certainty, Folders};
use crate::decision::{Fact, Facts};
use crate::support::limits;

/// Past this many, the folder counts as unknown.
const MOST_FOLDERS: usize = 4;
const MOST_VARIABLES: usize = 256;
/// What one command or one path costs of the allowance, in which a byte costs one.
pub(super) const STEP: usize = 1024;

pub(super) struct Walker<'a> {
    pub folders: &'a Folders,
    pub mapped: Impact,
    pub dialect: Dialect,
    /// The line is read in this dialect too, which answers for the programs that only it has.
    pub also_read_as: Option<Dialect>,
    pub state: ShellState,
    /// With whether each has been called.
    pub functions: HashMap<String, (Rc<Stage>, bool)>,
    /// What the line has put in files, by their names, in case it goes on to run one.
    pub files: HashMap<String, Stream>,
    pub parts: Vec<Part>,
    pub lost_files: u64,
    /// Why some of the line was not read.
    pub unread: Option<&'static str>,
    pub allowance: usize,
    pub depth: usize,
}

/// What a subshell copies.
#[derive(Clone, Default)]
pub(super) struct ShellState {
    /// Where commands run: first the likely folder, then others, in case a `cd` failed. `None` is not known to us.
    pub working: Vec<Option<String>>,
    /// Where we still are if the `cd` just before failed.
    pub if_failed: Vec<Option<String>>,
    /// Where `popd` leads.
    pub remembered: Option<Vec<Option<String>>>,
    pub variables: Rc<HashMap<String, Rc<Value>>>,
    /// What happens here may be skipped.
    pub is_conditional: bool,
    pub has_exited: bool,
    /// The line has set a variable or moved to another machine, so a program's name no longer says all that it does.
    pub is_altered: bool,
    pub place: Machine,
}

/// Where a command runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Machine {
    #[default]
    Local,
    /// Its paths are not this machine's.
    Container,
    /// Another machine, where even ordinary work changes something live.
    Remote,
}

/// One command while it is being judged.
pub(super) struct Act {
    pub effect: Effect,
    pub part: Part,
}

impl ShellState {
    pub(super) fn may_also_be_in(&mut self, others: impl IntoIterator<Item = Option<String>>) {
        for other in others {
            let other = if self.working.len() < MOST_FOLDERS { other } else { Some("/**".into()) };
            if !self.working.contains(&other) {
                self.working.push(other);
            }
        }
    }

    /// Only the last `pushd` is followed, so a second `popd` leads to a folder that is not known.
    pub(super) fn go_back(&mut self) {
        let back = self.remembered.take().unwrap_or(vec![Some("/**".into())]);
        self.if_failed.extend(std::mem::replace(&mut self.working, back));
        self.if_failed.truncate(u8::MAX.into());
    }

    pub(super) fn forget(&mut self) {
        self.variables = Rc::default();
        self.is_altered = true;
        self.may_also_be_in([Some("/**".into())]);
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let is_doubtful = self.is_conditional && self.variables.get(name).is_some_and(|earlier| **earlier != value);
        self.bind(name, if is_doubtful { Value::made_from([&value]) } else { value });
    }

    pub(super) fn bind(&mut self, name: &str, value: Value) {
        self.is_altered |= !name.starts_with(|c: char| c.is_ascii_digit());
        if self.variables.len() < MOST_VARIABLES || self.variables.contains_key(name) {
            Rc::make_mut(&mut self.variables).insert(name.into(), value.into());
        }
    }
}

impl Walker<'_> {
    pub(super) fn begin(&self, command: Option<Command>) -> Act {
        Act { effect: Effect::READ, part: Part { command, ..Part::new(self.mapped, Facts::NONE) } }
    }

    pub(super) fn finish(&mut self, Act { mut effect, mut part }: Act) {
        effect |= part.facts;
        let is_guessed = part.hosts.iter().all(|host| host.certainty != Certainty::Declared);
        let is_local = !part.hosts.is_empty() && part.hosts.iter().all(|host| host.is_local) && !is_guessed;
        if is_local {
            effect = Effect { is_outbound: false, facts: effect.facts.without(Fact::SendsData), ..effect };
        }
        if self.state.place == Machine::Remote
            && effect.changes
            && part.all_facts().is_empty()
            && effect.facts.is_empty()
        {
            effect |= Fact::Deploys;
        }
        part.facts = effect.facts;
        effect |= part.all_facts();
        part.impact = effect.impact(self.mapped);
        if part.command.is_some() || effect != Effect::READ || !part.paths.is_empty() {
            self.parts.push(part);
        }
    }

    pub(super) fn note(&mut self, effect: impl Into<Effect>) {
        let act = Act { effect: effect.into(), ..self.begin(None) };
        self.finish(act);
    }

    /// False once the line has taken all that it may. The rest of it is then unread, which is grave.
    pub(super) fn can_spend(&mut self, cost: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(cost);
        let can = self.allowance > 0 && self.depth <= 2 * limits::SHELL_DEPTH;
        if !can && self.unread.replace(TOO_LARGE) != Some(TOO_LARGE) {
            self.note(Fact::Unreadable);
        }
        can
    }

    /// Runs `walk` in a copy of the state, as a subshell or a child process has.
    pub(super) fn apart<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.clone();
        let result = walk(self);
        self.state = outer;
        result
    }

    /// The same, somewhere that has its own files and variables.
    pub(super) fn elsewhere<T>(&mut self, place: Machine, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.apart(|walker| {
            let place = place.max(walker.state.place);
            walker.state = ShellState { working: vec![None], place, is_altered: true, ..ShellState::default() };
            walk(walker)
        })
    }
}
