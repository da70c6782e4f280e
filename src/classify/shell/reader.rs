//! Reads one line, or one list of words, from the start.

use std::collections::HashMap;

use super::command::program_name;
use super::programs;
use super::syntax::{Dialect, TOO_LARGE};
use super::value::Value;
use super::walker::{Machine, STEP, ShellState, Walker};
use crate::classify::impact::Impact;
use crate::classify::parts::Part;
use crate::classify::paths::Folders;
use crate::decision::{Fact, Facts, Verb};
use crate::support::limits;
use crate::support::platform::System;

pub(in crate::classify) enum Input {
    Line(String),
    /// A program and its arguments, which no shell reads.
    Words(Vec<String>),
    /// Why there is nothing to read. Completes "the line ...".
    Unusable(&'static str),
}

pub(in crate::classify) struct Shell<'a> {
    /// With none, the line's first program decides, and else this system.
    pub dialect: Option<Dialect>,
    pub is_remote: bool,
    pub stdin: Option<String>,
    pub folders: &'a Folders,
    /// The worst case that the tool's entry states.
    pub mapped: Impact,
}

#[derive(Default)]
pub(in crate::classify) struct Finding {
    pub parts: Vec<Part>,
    /// How many single files it deletes for good.
    pub lost_files: u64,
    unread: Option<&'static str>,
    spent: usize,
}

impl Finding {
    /// Completes "the line ...".
    pub(in crate::classify) fn why(&self) -> String {
        let facts: Facts = self.parts.iter().map(Part::all_facts).collect();
        match self.unread {
            Some(why) => why.into(),
            None if !facts.is_empty() => Vec::from_iter(facts.iter().map(Fact::clause)).join(", and "),
            None if self.parts.iter().all(|part| part.impact.verb == Verb::Read) => "only reads".into(),
            None => "does ordinary work".into(),
        }
    }
}

impl Shell<'_> {
    /// Adds what `input` does to `finding`. The limits are for all of a call's lines together.
    pub(in crate::classify) fn read(&self, input: &Input, finding: &mut Finding) {
        let native = if self.folders.system == System::Windows { Dialect::Cmd } else { Dialect::Bash };
        let meant = match input {
            Input::Line(line) if self.dialect.is_none() => meant_for(line).filter(|meant| *meant != native),
            _ => None,
        };
        let Some(meant) = meant else { return self.read_as(self.dialect.unwrap_or(native), None, input, finding) };
        self.read_as(meant, None, input, finding);
        // The shell that really gets the line runs whatever else it finds there. It runs nothing of a line that it
        // cannot parse, so its own syntax errors matter only where there are several.
        let mut other = Finding { spent: finding.spent, ..Finding::default() };
        self.read_as(native, Some(meant), input, &mut other);
        if other.unread != Some(super::syntax::NOT_PARSED) || matches!(input, Input::Line(line) if line.contains('\n'))
        {
            let is_new =
                |part: &Part| part.command.is_some() && part.impact.verb != Verb::Read || !part.facts.is_empty();
            finding.parts.extend(other.parts.into_iter().filter(is_new));
        }
        finding.spent = other.spent;
    }

    fn read_as(&self, dialect: Dialect, also_read_as: Option<Dialect>, input: &Input, finding: &mut Finding) {
        let (place, working) = match self.is_remote {
            true => (Machine::Container, None),
            false => (Machine::Local, self.folders.working.clone()),
        };
        let allowance = (limits::SHELL_COMMANDS * 4 * STEP).saturating_sub(finding.spent);
        let mut walker = Walker {
            folders: self.folders,
            mapped: self.mapped,
            dialect,
            also_read_as,
            state: ShellState { working: vec![working], place, ..ShellState::default() },
            functions: HashMap::new(),
            files: HashMap::new(),
            parts: std::mem::take(&mut finding.parts),
            lost_files: finding.lost_files,
            unread: finding.unread,
            allowance,
            depth: 0,
        };
        let stdin = Vec::from_iter(self.stdin.iter().map(Value::literal));
        let unusable = match input {
            Input::Line(line) if line.len() > limits::SHELL_BYTES => Some(TOO_LARGE),
            Input::Line(line) => {
                walker.line(line, dialect, &stdin);
                None
            }
            Input::Words(words) => {
                walker.run(&[], &Vec::from_iter(words.iter().map(Value::literal)), &stdin);
                None
            }
            Input::Unusable(why) => Some(*why),
        };
        walker.uncalled_functions();
        if let Some(why) = unusable {
            walker.unread = Some(why);
            walker.note(Fact::Unreadable);
        }
        if walker.unread == Some(TOO_LARGE) {
            walker.touch_everything();
        }
        let spent = finding.spent + allowance - walker.allowance;
        *finding = Finding { parts: walker.parts, lost_files: walker.lost_files, unread: walker.unread, spent };
    }
}

/// The shell of Windows that a line is plainly written for.
fn meant_for(line: &str) -> Option<Dialect> {
    let commands =
        line.split(['|', ';', '&']).take(8).map(|command| command.trim_start().trim_start_matches(['(', '@']));
    let mut programs = commands.filter_map(|command| command.split(|c: char| c.is_whitespace() || c == ')').next());
    let has_slash_option = || line.split_whitespace().any(|word| word.len() == 2 && word.starts_with('/'));
    let only_in = |name: &str| {
        programs::only_in(&program_name(name)).filter(|_| !matches!(name, "if" | "for" | "while" | "select"))
    };
    // Further on, what looks like a command may be only text, so it must be a telling name in a line with no quotes.
    let first = programs.next().and_then(only_in);
    let is_telling = |name: &&str| *name == "findstr" || name.contains('-') && name.starts_with(char::is_uppercase);
    match first.or_else(|| programs.filter(is_telling).find_map(only_in).filter(|_| !line.contains(['\'', '"']))) {
        Some(Dialect::Cmd) if !has_slash_option() && line.contains(['$', ';']) => Some(Dialect::Powershell),
        Some(dialect) => Some(dialect),
        None if line.contains("$env:") => Some(Dialect::Powershell),
        None if line.contains(":\\") && has_slash_option() || line.contains("%USERPROFILE%") => Some(Dialect::Cmd),
        None => None,
    }
}

/// The dialect of the shell that `program` names.
pub(in crate::classify) fn dialect_of(program: &str) -> Option<Dialect> {
    match program_name(program).as_str() {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => Some(Dialect::Bash),
        "powershell" | "pwsh" => Some(Dialect::Powershell),
        "cmd" => Some(Dialect::Cmd),
        _ => None,
    }
}
