//! The files and hosts that a command's words name, and what it means to change or delete one.

use super::effect::Effect;
use super::programs::Role;
use super::syntax::Dialect;
use super::value::{Stream, Value};
use super::walker::{Act, Machine, STEP, Walker};
use crate::classify::hosts::{self, TouchedHost};
use crate::classify::mentions::looks_like_a_path;
use crate::classify::parts::Command;
use crate::classify::paths::{Access, Certainty, TouchedPath, as_windows_reads, name_of};
use crate::classify::touches::Touch;
use crate::decision::Fact;
use crate::support::platform::System;

/// Under `/dev/`. Nothing is stored in them.
const STREAMS: [&str; 9] = ["null", "stdin", "stdout", "stderr", "tty", "zero", "random", "urandom", "fd"];
/// Deleting more single files than this is as broad as deleting a folder.
const MOST_LOST_FILES: u64 = 20;
const MOST_GUESSES: usize = 256;

/// A program that lists what is under a path prints the path itself if it is a file.
pub(super) fn may_be_a_file(path: &str) -> bool {
    let name = name_of(path);
    name.trim_end_matches('.').contains('.')
}

impl Walker<'_> {
    /// Each path that `word` may name, the likely one first.
    pub(super) fn paths_of(&self, word: &Value) -> Vec<String> {
        // A bash on Windows takes Windows paths too, beside its own.
        let is_for_windows =
            self.dialect != Dialect::Bash || self.folders.system == System::Windows && !word.text.starts_with('/');
        let text = if is_for_windows { as_windows_reads(&word.text) } else { word.text.clone() };
        let (first, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let home = match (first.strip_prefix('~'), self.state.variables.get("HOME")) {
            (Some(""), Some(home)) => Some(home.text.clone()),
            (Some("+"), _) => Some(".".into()),
            (Some(user), _) => Some(self.folders.home_of(user).unwrap_or("/**".into())),
            (None, _) => (word.is_computed && first.starts_with("**"))
                .then(|| format!("/**/{}", if first == "**" { "" } else { first })),
        };
        let text = home.map_or(text.clone(), |home| home + rest);
        let mut paths =
            Vec::from_iter(self.state.working.iter().map(|folder| self.folders.join(folder.as_deref(), &text)));
        paths.dedup();
        paths
    }

    /// `role` is one of those for a file.
    pub(super) fn use_file(&mut self, act: &mut Act, role: Role, word: &Value) {
        let (access, recursive) = match role {
            Role::Read | Role::Search | Role::Send => (Access::Read, false),
            Role::ReadTree => (Access::Read, true),
            Role::Write => (Access::Write, false),
            Role::WriteTree => (Access::Write, true),
            Role::Move => (Access::Move, true),
            Role::Delete => (Access::Delete, false),
            Role::DeleteTree => (Access::Delete, true),
            _ => (Access::List, false),
        };
        if role == Role::Send {
            act.effect |= Fact::SendsData;
        }
        // It could be any file at all, a key among them.
        act.effect.changes |= access == Access::Read && word.is_computed && name_of(&word.text).contains("**");
        let certainty = if word.is_computed { Certainty::Computed } else { Certainty::Declared };
        self.touch(act, word, Touch { access, recursive, certainty });
        if role == Role::Search {
            let inside = word.with_text(format!("{}/*", word.text));
            self.touch(act, &inside, Touch { access, recursive: true, certainty: Certainty::Possible });
        }
    }

    pub(super) fn touch(&mut self, act: &mut Act, word: &Value, touch: Touch) {
        if matches!(word.text.as_str(), "" | "-")
            || self.dialect != Dialect::Bash && word.text.eq_ignore_ascii_case("nul")
        {
            return;
        }
        for (index, path) in self.paths_of(word).into_iter().enumerate() {
            let mut device = path.strip_prefix("/dev/").into_iter().flat_map(|device| device.split('/'));
            match device.next() {
                _ if !self.can_spend(STEP / 2 + path.len()) => return,
                Some(name) if STREAMS.contains(&name) => continue,
                Some("tcp" | "udp") => {
                    act.effect |= Fact::SendsData;
                    self.contact(act, &word.with_text(device.next().unwrap_or_default()));
                    continue;
                }
                _ => {}
            }
            let certainty = match touch.certainty {
                _ if path.starts_with("/**") => Certainty::Computed,
                Certainty::Declared if index > 0 => Certainty::Possible,
                Certainty::Declared if self.state.place != Machine::Local => Certainty::Guessed,
                certainty => certainty,
            };
            let mut touched = TouchedPath::new(path, touch.access, touch.recursive, certainty, self.folders);
            self.weigh(act, &mut touched, index == 0);
            act.part.paths.push(touched);
        }
    }

    fn weigh(&mut self, act: &mut Act, touched: &mut TouchedPath, is_likely: bool) {
        act.effect.changes |= touched.access.changes();
        let is_device = touched.path.starts_with("/dev/") && touched.facts.has(Fact::System);
        let destroys = match touched.access {
            Access::List | Access::Read => false,
            Access::Write => is_device || touched.holds_data() && !touched.is_rebuildable(self.folders),
            Access::Move => touched.is_vital(self.folders),
            Access::Delete if touched.is_rebuildable(self.folders) => false,
            Access::Delete => {
                self.lost_files += u64::from(is_likely);
                act.effect.loses_files = true;
                touched.recursive || touched.is_many() || touched.holds_data() || self.lost_files > MOST_LOST_FILES
            }
        };
        if destroys {
            touched.facts |= Fact::Destroys;
            act.effect.is_systemic |= is_likely && (is_device || touched.recursive && touched.is_vital(self.folders));
        }
    }

    /// Copying or moving into a folder writes a file of the source's name there.
    pub(super) fn use_target(&mut self, act: &mut Act, target: &Value, sources: &[&Value]) {
        if target.text == "/dev/null" && act.part.paths.iter().any(|path| path.access == Access::Move) {
            act.effect |= Fact::Destroys;
        }
        let name = name_of(&target.text);
        let is_its_template = |source: &&Value| {
            let ending = name_of(&source.text).strip_prefix(".env").and_then(|rest| rest.rsplit('.').next());
            name.starts_with(".env") && matches!(ending, Some("example" | "sample" | "template" | "dist"))
        };
        let before = act.part.paths.len();
        self.use_file(act, Role::Write, target);
        // Starting a `.env` from its template shows no secret.
        if !sources.is_empty() && sources.iter().all(is_its_template) {
            act.part.paths.iter_mut().skip(before).for_each(|path| path.facts = path.facts.without(Fact::Credentials));
        }
        let looks_like_a_file = name.trim_start_matches('.').contains('.') || name.starts_with(".env");
        for source in sources {
            if let Some(contents) = self.files.get(name_of(&source.text)).cloned().filter(|_| self.can_spend(STEP)) {
                self.files.insert(name.to_owned(), vec![Value::made_from(&contents)]);
            }
            let inside = source.with_text(format!("{}/{}", target.text, name_of(&source.text)));
            let inside = Value { is_computed: inside.is_computed || target.is_computed, ..inside };
            if target.text.ends_with('/') || !looks_like_a_file {
                self.touch(
                    act,
                    &inside,
                    Touch { access: Access::Write, recursive: false, certainty: Certainty::Possible },
                );
            }
        }
    }

    /// A file in a repository, an archive or a bucket, perhaps after `revision:`. The word may also name no file at all.
    pub(super) fn use_member(&mut self, act: &mut Act, word: &Value) {
        let is_excluded = ["!", ":!", ":^", ":(exclude"].iter().any(|start| word.text.starts_with(start));
        let after_colon = word.text.rsplit_once(':').map(|(_, path)| path.trim_start_matches('/'));
        let path = after_colon.unwrap_or(&word.text);
        let is_a_range = path.contains("..") && !path.contains("../");
        if !is_excluded && !is_a_range && !word.is_computed && (after_colon.is_some() || path.contains(['.', '/'])) {
            let touch = Touch { access: Access::Read, recursive: false, certainty: Certainty::Guessed };
            self.touch(act, &word.with_text(path), touch);
        }
    }

    /// What reading the file gives, as far as this line has shown it.
    pub(super) fn contents_of(&self, file: &Value) -> Stream {
        match self.files.get(name_of(&file.text)) {
            _ if file.text == "/dev/null" => Stream::new(),
            Some(contents) => contents.clone(),
            None => vec![Value::unknown()],
        }
    }

    /// `word` is a URL, a host, or `user@host`.
    pub(super) fn contact(&mut self, act: &mut Act, word: &Value) {
        if word.is_secret {
            act.effect |= Fact::Credentials;
        }
        let text = if word.text.starts_with(':') {
            format!("localhost{}", word.text)
        } else {
            word.text.replace(":?*", ":80")
        };
        let authority = text
            .split_once("://")
            .map_or(text.as_str(), |(_, rest)| rest)
            .split(['/', '?', '#'])
            .next()
            .unwrap_or_default();
        // Programs disagree on which part of such a URL is the host.
        if authority.contains(['*', '\\', '{'])
            || authority.matches('@').count() > 1
            || word.is_expanded && text.contains("?*") && authority.is_empty()
        {
            return act.part.touch_host(TouchedHost::computed());
        }
        match hosts::as_url(&text) {
            Some(url) if url.scheme() == "file" => {
                self.use_file(act, Role::Read, &word.with_text(self.folders.resolve(&text)))
            }
            url => url
                .and_then(|url| TouchedHost::of(&url, Certainty::Declared))
                .into_iter()
                .for_each(|host| act.part.touch_host(host)),
        }
    }

    /// What was not read may touch anything, so that padding a line hides nothing from a rule.
    pub(super) fn touch_everything(&mut self) {
        let mut act =
            self.begin(Some(Command { words: vec!["**".into()], is_plain: false, prefix: None, folder: None }));
        act.effect |= Fact::Unreadable;
        act.part.touch_resolved(
            "/**".into(),
            Touch { access: Access::Move, recursive: true, certainty: Certainty::Computed },
            self.folders,
        );
        act.part.touch_host(TouchedHost::computed());
        self.finish(act);
    }

    /// Notes whatever looks like a path or a URL in text that we cannot read, so that rules on them still bind.
    pub(super) fn guess_places(&mut self, act: &mut Act, text: &str, may_write: bool) {
        let words = text.split(|c: char| c.is_whitespace() || "'\"`()[]{},;|&<>=".contains(c));
        let is_dotfile = |word: &str| {
            word.len() > 3
                && word.starts_with('.')
                && text.contains(&format!("{word}'")) | text.contains(&format!("{word}\""))
        };
        let candidates = words.filter(|word| word.len() > 1 && word.contains(['/', '.'])).take(MOST_GUESSES);
        for word in candidates {
            if word.contains("://") {
                act.part.touch_url(word, Certainty::Guessed, self.folders);
            } else if looks_like_a_path(word)
                || word.contains('/') && word.contains('.')
                || text.len() < 8192 && is_dotfile(word)
            {
                let access = if may_write { Access::Write } else { Access::Read };
                let word = Value::literal(word.replacen("$HOME", "~", 1));
                self.touch(act, &word, Touch { access, recursive: false, certainty: Certainty::Guessed });
            }
        }
        act.effect |= Effect::WORK;
    }
}
