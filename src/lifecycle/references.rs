//! Variables: each client's way of writing them, turned into ours, and passed on by the gateway's entry.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;

use super::clients::{Client, Variables};
use super::locations::Places;
use super::scope::Scope;
use crate::config::variables::is_variable_name;

/// Every client passes these on unasked.
const INHERITED: [&str; 6] = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    Text(String),
    Variable {
        name: String,
        default: Option<String>,
    },
    /// Such as `${input:key}`, as written. Only the client can resolve it.
    ClientOnly(String),
}

#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^}]*)\}|\$([A-Za-z_][A-Za-z0-9_]*)").unwrap());

/// Reads the references in one scope's entries.
#[derive(Clone, Copy)]
pub(super) struct Expander<'a> {
    pub scope: &'a Scope,
    pub places: &'a Places,
}

impl Expander<'_> {
    /// Neighbouring pieces of text are joined.
    pub(super) fn pieces(&self, written: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut add = |piece| match (pieces.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(before)), Piece::Text(text)) => before.push_str(&text),
            (_, piece) => pieces.push(piece),
        };
        let mut from = 0;
        for found in REFERENCE.captures_iter(written) {
            let whole = found.get_match();
            add(Piece::Text(written.get(from..whole.start()).unwrap_or_default().to_owned()));
            let piece = match (self.scope.file.client.variables(), found.get(1), found.get(2)) {
                (Variables::Braced | Variables::Shell, Some(braced), _) => self.shell_reference(braced.as_str()),
                (Variables::Shell, _, Some(bare)) => self.shell_reference(bare.as_str()),
                (Variables::Editor, Some(braced), _) => self.editor_reference(braced.as_str()),
                _ => None,
            };
            add(piece.unwrap_or_else(|| Piece::Text(whole.as_str().to_owned())));
            from = whole.end();
        }
        add(Piece::Text(written.get(from..).unwrap_or_default().to_owned()));
        pieces
    }

    fn shell_reference(&self, inside: &str) -> Option<Piece> {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, rest)| (name, Some(rest)));
        is_variable_name(name).then(|| Piece::Variable { name: name.to_owned(), default: default.map(str::to_owned) })
    }

    fn editor_reference(&self, inside: &str) -> Option<Piece> {
        let text = |path: &std::ffi::OsStr| Some(Piece::Text(path.to_string_lossy().into_owned()));
        match (inside, &self.scope.project, inside.strip_prefix("env:")) {
            (_, _, Some(name)) if is_variable_name(name) => {
                Some(Piece::Variable { name: name.to_owned(), default: None })
            }
            ("userHome", ..) => text(self.places.home.as_os_str()),
            ("pathSeparator" | "/", ..) => text(std::path::MAIN_SEPARATOR_STR.as_ref()),
            ("workspaceFolder" | "workspaceRoot", Some(project), _) => text(project.as_os_str()),
            ("workspaceFolderBasename", Some(project), _) => text(project.file_name()?),
            // The editors' own names start in lower case. They leave a bare `${VAR}` as text.
            _ if inside.starts_with(|first: char| first.is_ascii_lowercase()) && !inside.contains(":-") => {
                Some(Piece::ClientOnly(format!("${{{inside}}}")))
            }
            _ => None,
        }
    }

    /// What `written` would stand for if the client were started from here.
    pub(super) fn now(&self, written: &str) -> String {
        let value = |piece| match piece {
            Piece::Text(text) | Piece::ClientOnly(text) => text,
            Piece::Variable { name, default } => std::env::var(&name).ok().or(default).unwrap_or_default(),
        };
        self.pieces(written).into_iter().map(value).collect()
    }
}

/// The variables that the gateway's entry must give it. Clients pass on little else.
#[derive(Debug, Clone, Default)]
pub(super) struct Passed {
    /// The entry's `env`, with values as the client writes them.
    pub env: IndexMap<String, String>,
    /// Codex's `env_vars`.
    pub by_name: IndexSet<String>,
}

impl Passed {
    /// Gives `written` a name in the entry's `env`: `wanted`, unless that means something else already.
    pub(super) fn bind(&mut self, wanted: &str, written: &str) -> String {
        let mut name = wanted.to_owned();
        for number in 2.. {
            if !self.by_name.contains(&name) && self.env.get(&name).is_none_or(|present| present == written) {
                break;
            }
            name = format!("{wanted}_{number}");
        }
        self.env.insert(name.clone(), written.to_owned());
        name
    }

    /// Passes the client's variable `name` on, and returns what the gateway will know it as.
    pub(super) fn forward(&mut self, client: Client, name: &str, optional: bool, alias: Option<String>) -> String {
        let reference = match client.variables() {
            _ if alias.is_none() && INHERITED.contains(&name) => return name.to_owned(),
            Variables::None => {
                self.by_name.insert(name.to_owned());
                return name.to_owned();
            }
            Variables::Editor => format!("${{env:{name}}}"),
            _ if optional => format!("${{{name}:-}}"),
            _ => format!("${{{name}}}"),
        };
        // A server's own variable must not become one of the gateway's settings.
        let alias = alias.or_else(|| name.starts_with("REEFLEX_").then(|| format!("MCP_{name}")));
        self.bind(alias.as_deref().unwrap_or(name), &reference)
    }
}

/// `text` as our config writes it when it means no variable.
pub(super) fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// `words` as the name of a variable of our making, such as `MCP_TRACKER_TOKEN`.
pub(super) fn variable_name(words: &[&str]) -> String {
    let parts = words.iter().flat_map(|word| word.split(|each: char| !each.is_ascii_alphanumeric()));
    std::iter::once("MCP").chain(parts.filter(|part| !part.is_empty())).collect::<Vec<_>>().join("_").to_uppercase()
}
