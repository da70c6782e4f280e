//! What rules know beside the call: the workspace, what belongs to the gateway, and the caller's groups.

use std::sync::Arc;

use crate::classify::{Access, Certainty, Command, Folders, Part, PathGlob, TouchedHost, TouchedPath, fits};
use crate::decision::Verb;
use crate::support::neighbours::{CONSOLE_PORT, Neighbours};

const OUR_PROGRAM: &str = "reeflex-mcp";
const SIGNALLERS: [&str; 7] = ["kill", "pkill", "killall", "taskkill", "stop-process", "spps", "fuser"];
const PRINTERS: [&str; 4] = ["echo", "printf", "grep", "rg"];
/// A link lets a later call change the file under another name.
const LINKERS: [&str; 3] = ["ln", "link", "mklink"];

#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    pub workspace: Arc<Workspace>,
    pub protected: Arc<Protected>,
    pub neighbours: Arc<Neighbours>,
    pub groups: Arc<[String]>,
}

/// Where ordinary work happens.
#[derive(Debug, Default)]
pub(crate) struct Workspace {
    /// Resolved.
    pub roots: Vec<String>,
    /// This user's temporary folder, beside those that every system has.
    pub temporary: Option<String>,
    pub folders: Folders,
}

/// The files that decide what the gateway does, or which servers go through it.
#[derive(Debug, Default)]
pub(crate) struct Protected {
    pub files: Vec<PathGlob>,
    /// A database client changes what is in here while it seems only to open it.
    pub state: Vec<PathGlob>,
    /// The folder of upstreams' tokens, which may not even be read.
    pub sign_ins: Vec<PathGlob>,
    /// Until that folder is in use, a search of a project that holds the state folder is ordinary work.
    pub has_sign_ins: bool,
}

impl Surroundings {
    pub(super) fn is_outside_workspace(&self, part: &Part, path: &TouchedPath) -> bool {
        let Workspace { roots, temporary, folders } = &*self.workspace;
        let is_doubtful = match path.certainty {
            // In a container, or in some service's own store.
            Certainty::Guessed => !path.is_absolute(),
            // Where a command would write if a `cd` before it failed.
            Certainty::Possible => path.access == Access::Write && part.command.is_some(),
            Certainty::Declared | Certainty::Computed => false,
        };
        let is_within = |root: &String| path.below(root, folders).is_some();
        let is_inside = || roots.iter().chain(temporary).any(is_within) || path.is_temporary(folders);
        path.access.changes() && !is_doubtful && !is_inside()
    }

    pub(super) fn changes_our_file(&self, part: &Part, path: &TouchedPath) -> bool {
        if part.impact.verb == Verb::Read && !path.access.changes() {
            return false;
        }
        let is_linked = runs(part, &LINKERS) && path.access != Access::Write;
        let takes_the_inside = path.recursive && (is_linked || matches!(path.access, Access::Delete | Access::Move));
        let is_any = |globs: &[PathGlob]| {
            globs.iter().any(|glob| glob.is_aimed_at(path, takes_the_inside, &self.workspace.folders))
        };
        let may_change =
            path.access.changes() || is_linked || path.certainty == Certainty::Guessed && !only_records(part);
        may_change && is_any(&self.protected.files) || is_any(&self.protected.state)
    }

    pub(super) fn reads_our_tokens(&self, path: &TouchedPath) -> bool {
        let Protected { sign_ins, has_sign_ins, .. } = &*self.protected;
        let is_reached =
            |glob: &PathGlob| glob.is_aimed_at(path, path.recursive && *has_sign_ins, &self.workspace.folders);
        path.access == Access::Read && sign_ins.iter().any(is_reached)
    }

    pub(super) fn is_our_address(&self, host: &TouchedHost) -> bool {
        host.is_local && host.port.is_some_and(|port| self.is_our_port(port))
    }

    fn is_our_port(&self, port: u16) -> bool {
        port == CONSOLE_PORT || self.neighbours.ports.contains(&port)
    }

    /// For a port that the host does not carry, as in `nc localhost 8790` or `curl $HOST:8790`.
    fn may_dial_us(&self, part: &Part, command: &Command) -> bool {
        let may_be_here = |host: &TouchedHost| {
            matches!(host.port, None | Some(80 | 443)) && (host.is_local || host.certainty == Certainty::Computed)
        };
        let port = |word: &String| word.rsplit(':').next()?.split('/').next()?.parse().ok();
        part.hosts.iter().any(may_be_here) && command.words.iter().filter_map(port).any(|port| self.is_our_port(port))
    }

    /// `parts` are all of the call's, since one command may find the process that another signals.
    pub(super) fn controls_us(&self, part: &Part, parts: &[Part]) -> bool {
        let Some(command) = &part.command else { return false };
        let finders =
            || parts.iter().filter(|part| runs(part, &["pgrep", "pidof", "grep", "rg", "awk", "lsof", "get-process"]));
        let mut searches = std::iter::once(command).chain(finders().filter_map(|part| part.command.as_ref()));
        let signals_all = matches!(command.words.as_slice(), [_, _, .., last] if last == "-1");
        runs(part, &SIGNALLERS) && (signals_all || searches.any(|command| self.names_us(command)))
            || self.may_dial_us(part, command)
            || !runs(part, &PRINTERS) && (approves(command) || edits_a_server_list(command))
    }

    fn names_us(&self, command: &Command) -> bool {
        let is_ours = |word: &str| {
            let name = word.to_lowercase().replace(".*", "*").replace(['[', ']', '^', '$'], "");
            let pattern = name.trim_matches('*').replace('.', "?");
            let pid = word.trim_start_matches('-').parse();
            let port = word.trim_end_matches("/tcp").rsplit(':').next().and_then(|port| port.parse().ok());
            name.contains("reeflex")
                || pattern.len() > 2
                    && fits(&format!("*{pattern}*"), OUR_PROGRAM)
                    && !pattern.starts_with('?')
                    && !name.starts_with('-')
                || pid.is_ok_and(|pid| self.neighbours.pids.contains(&pid))
                || word.contains([':', '/']) && port.is_some_and(|port| self.is_our_port(port))
        };
        command.words.iter().skip(1).any(|word| is_ours(word))
    }
}

fn runs(part: &Part, programs: &[&str]) -> bool {
    part.command
        .as_ref()
        .and_then(|command| command.words.first())
        .is_some_and(|program| programs.contains(&program.as_str()))
}

/// By its words, since a copy of our program can have any name.
fn approves(command: &Command) -> bool {
    let decides = |pair: &[String]| {
        matches!(
            (pair[0].as_str(), pair[1].as_str()),
            ("holds", "approve" | "withdraw") | ("freeze" | "enforce", "off")
        )
    };
    command.words.windows(2).skip(1).any(decides)
}

/// Clients and server kits have commands for it, such as `claude mcp add`, `code --add-mcp` and `mcp install`.
fn edits_a_server_list(command: &Command) -> bool {
    const VERBS: [&str; 8] =
        ["add", "add-json", "add-from-claude-desktop", "remove", "install", "uninstall", "enable", "disable"];
    let edits = |pair: &[String]| matches!(pair[0].as_str(), "mcp" | "fastmcp") && VERBS.contains(&pair[1].as_str());
    command.words.windows(2).take(2).any(edits) || command.words.iter().any(|word| word.starts_with("--add-mcp"))
}

/// Putting a file under version control leaves it as it is.
fn only_records(part: &Part) -> bool {
    let words = part.command.as_ref().map(|command| command.words.as_slice());
    matches!(words, Some([program, verb, ..]) if program == "git" && matches!(verb.as_str(), "add" | "commit"))
}
