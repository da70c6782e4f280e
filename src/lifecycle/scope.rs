//! One set of servers in a client's file. `~/.claude.json` holds several: the user's, and each project's.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::clients::Client;
use super::document::Document;
use super::files::{Files, real_path};
use super::gateway_entry::{self, GatewayEntry, Role};
use super::locations::{ClientFile, Places};
use super::switches::Switches;
use crate::support::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    User,
    Project,
    /// Private to the user, for the project that we are in.
    Local,
    /// The same, for another project.
    Elsewhere,
}

#[derive(Debug, Clone)]
pub(super) struct Server {
    pub name: String,
    pub entry: Value,
    pub role: Role,
    /// Why the client does not start it.
    pub disabled: Option<String>,
    /// Another entry of the same map has this name.
    pub repeated: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Scope {
    pub file: ClientFile,
    container: Vec<String>,
    pub level: Level,
    pub project: Option<PathBuf>,
    pub servers: Vec<Server>,
    pub switches: Switches,
}

pub(super) fn same_folder(one: impl AsRef<Path>, other: impl AsRef<Path>) -> bool {
    real_path(one.as_ref()) == real_path(other.as_ref())
}

/// A missing file is an error, and an empty one is not.
pub(super) fn open(file: &ClientFile, files: &mut Files) -> Result<Document> {
    let text =
        files.read(&file.path)?.ok_or_else(|| Error::new(format!("there is no file at {}", file.path.display())))?;
    Document::parse(&text, file.client.syntax()).map_err(|error| {
        error.within(file.path.display()).with_hint("the file was left alone; correct it and try again")
    })
}

/// Where `document` may keep servers, each with its key under `projects`, if any.
pub(super) fn containers(client: Client, document: &Document) -> Vec<(Vec<&str>, Option<&str>)> {
    let projects = document.get(&["projects"]).and_then(Value::as_object).filter(|_| client == Client::ClaudeCode);
    let projects = projects.into_iter().flat_map(|map| map.keys());
    let local = projects.map(|key| (vec!["projects", key, "mcpServers"], Some(key.as_str())));
    local.chain(client.containers().iter().map(|path| (path.to_vec(), None))).collect()
}

impl Scope {
    /// The scopes of `file` that hold a server.
    pub(super) fn all_in(file: &ClientFile, places: &Places, files: &mut Files) -> Result<Vec<Self>> {
        let document = open(file, files)?;
        let mut scopes = Vec::new();
        for (container, local) in containers(file.client, &document) {
            let Some(entries) = entries(&document, &container).map_err(|error| error.within(file.path.display()))?
            else {
                continue;
            };
            let level = match local {
                Some(folder) if same_folder(folder, &places.project) => Level::Local,
                Some(_) => Level::Elsewhere,
                None if file.project.is_some() => Level::Project,
                None => Level::User,
            };
            let project = local.map(PathBuf::from).or_else(|| file.project.clone());
            let switches = Switches::load(file, project.as_deref().and_then(Path::to_str), places, files);
            let servers = entries.iter().map(|(name, entry)| Server {
                name: name.clone(),
                entry: entry.clone(),
                role: gateway_entry::role(name, entry),
                disabled: why_disabled(name, entry, &switches),
                repeated: document.is_repeated(&[container.as_slice(), &[name]].concat()),
            });
            let servers = servers.collect();
            let container = container.into_iter().map(str::to_owned).collect();
            scopes.push(Self { file: file.clone(), container, level, project, servers, switches });
        }
        Ok(scopes)
    }

    /// Every scope that can be read. `doctor` reports the files that cannot.
    pub(super) fn everywhere(places: &Places, files: &mut Files) -> Vec<Self> {
        places.existing().iter().flat_map(|file| Self::all_in(file, places, files).unwrap_or_default()).collect()
    }

    pub(super) fn container(&self) -> Vec<&str> {
        self.container.iter().map(String::as_str).collect()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        real_path(&self.file.path) == real_path(&other.file.path) && self.container == other.container
    }

    /// Whether the client merges the two by name, so that an entry in one hides its namesake in the other.
    pub(super) fn merges_with(&self, other: &Self) -> bool {
        let layered = !matches!(self.file.client, Client::ClaudeSettings | Client::Windsurf | Client::Cline);
        let here = self.level != Level::Elsewhere && other.level != Level::Elsewhere;
        layered && here && self.file.client == other.file.client && self.level != other.level && !self.is(other)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.servers.iter().any(|server| server.name == name)
    }

    /// Servers that the client reaches without any gateway.
    pub(super) fn direct(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| server.role == Role::Direct)
    }

    /// The enabled entries come first.
    pub(super) fn gateways(&self, places: &Places) -> Vec<GatewayEntry> {
        let mut servers: Vec<_> = self.servers.iter().filter(|server| server.role == Role::Gateway).collect();
        servers.sort_by_key(|server| server.disabled.is_some());
        servers.into_iter().map(|server| GatewayEntry::read(server, self, places)).collect()
    }

    /// The file, named from `folder` if it lies there, and the project if that tells two scopes apart.
    pub(super) fn label_from(&self, folder: Option<&Path>) -> String {
        let path = folder.and_then(|folder| self.file.path.strip_prefix(folder).ok()).unwrap_or(&self.file.path);
        match (&self.project, self.level) {
            (Some(project), Level::Local | Level::Elsewhere) => format!("{} for {}", path.display(), project.display()),
            _ => path.display().to_string(),
        }
    }

    pub(super) fn label(&self) -> String {
        format!("{} ({})", self.file.client.id(), self.label_from(None))
    }
}

fn entries<'a>(document: &'a Document, container: &[&str]) -> Result<Option<&'a serde_json::Map<String, Value>>> {
    let mut ancestors = (1..=container.len()).filter_map(|depth| container.get(..depth));
    let Some(found) = document.get(container) else { return Ok(None) };
    if let Some(path) = ancestors.find(|path| document.is_repeated(path)) {
        return Err(Error::new(format!("the key `{}` is written twice, so the client sees only one", path.join(".")))
            .with_hint("the file was left alone; merge the two and try again"));
    }
    match found {
        Value::Object(entries) => Ok(Some(entries).filter(|entries| !entries.is_empty())),
        Value::Null => Ok(None),
        Value::Array(items) if items.is_empty() => Ok(None),
        _ => Err(Error::new(format!("`{}` must be a map from names to servers", container.join(".")))),
    }
}

fn why_disabled(name: &str, entry: &Value, switches: &Switches) -> Option<String> {
    let says = |key: &str, word: &str| entry.get(key).is_some_and(|value| value.to_string().trim_matches('"') == word);
    if says("disabled", "true") || says("enabled", "false") {
        return Some("it is disabled".into());
    }
    let file = switches.turned_off_by(name).or_else(|| switches.left_out_by(name))?;
    Some(format!("it is disabled in {}", file.display()))
}
