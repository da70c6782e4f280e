//! One set of servers in a client's file. `~/.claude.json` holds several: the user's, and each project's.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::client_file::ClientFile;
use super::clients::{Client, SettingsFile, Switches};
use super::edit::{Document, Syntax};
use super::files::Files;
use super::places::Places;
use super::role::{Role, role};
use super::same_file::is_same_file;
use crate::support::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    User,
    Project,
    /// Private to the user, for the project that we are in.
    Local,
    /// The same, for another project.
    OtherProject,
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

/// The paths at which `document` may keep servers, each with the project that it is for, if it names one.
pub(super) fn containers<'a>(client: &Client, document: &'a Document) -> Vec<(Vec<&'a str>, Option<&'a str>)> {
    let mut found = Vec::new();
    if let Some(key) = client.projects_key {
        for folder in document.get(&[key]).and_then(Value::as_object).into_iter().flat_map(|map| map.keys()) {
            let folder = folder.as_str();
            found.extend(client.server_maps.iter().map(|path| ([&[key, folder], *path].concat(), Some(folder))));
        }
    }
    found.extend(client.server_maps.iter().map(|path| (path.to_vec(), None)));
    found
}

impl Scope {
    /// The scopes of `file` that hold a server.
    pub(super) fn all_in(file: &ClientFile, places: &Places, files: &mut Files) -> Result<Vec<Self>> {
        let document = file.open(files)?;
        let mut scopes = Vec::new();
        for (container, local) in containers(file.client, &document) {
            let Some(entries) = entries(&document, &container).map_err(|error| error.within(file.path.display()))?
            else {
                continue;
            };
            let level = match local {
                Some(folder) if is_same_file(folder, &places.project) => Level::Local,
                Some(_) => Level::OtherProject,
                None if file.project.is_some() => Level::Project,
                None => Level::User,
            };
            let project = local.map(PathBuf::from).or_else(|| file.project.clone());
            let names: Vec<_> = entries.keys().map(String::as_str).collect();
            let switches = load_switches(file, project.as_deref(), &names, places, files);
            let servers = entries.iter().map(|(name, entry)| Server {
                name: name.clone(),
                entry: entry.clone(),
                role: role(name, file.client.launch(entry)),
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
        ClientFile::existing(places)
            .iter()
            .flat_map(|file| Self::all_in(file, places, files).unwrap_or_default())
            .collect()
    }

    pub(super) fn container(&self) -> Vec<&str> {
        self.container.iter().map(String::as_str).collect()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        is_same_file(&self.file.path, &other.file.path) && self.container == other.container
    }

    /// Whether the client merges the two by name, so that an entry in one hides its namesake in the other.
    pub(super) fn merges_with(&self, other: &Self) -> bool {
        let here = self.level != Level::OtherProject && other.level != Level::OtherProject;
        let client = self.file.client;
        client.merges_levels
            && here
            && client.id == other.file.client.id
            && self.level != other.level
            && !self.is(other)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.servers.iter().any(|server| server.name == name)
    }

    /// Servers that the client reaches without any gateway.
    pub(super) fn direct(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| server.role == Role::Direct)
    }

    /// The file, named from `folder` if it lies there, and the project if that tells two scopes apart.
    pub(super) fn label_from(&self, folder: Option<&Path>) -> String {
        let path = folder.and_then(|folder| self.file.path.strip_prefix(folder).ok()).unwrap_or(&self.file.path);
        match (&self.project, self.level) {
            (Some(project), Level::Local | Level::OtherProject) => {
                format!("{} for {}", path.display(), project.display())
            }
            _ => path.display().to_string(),
        }
    }

    pub(super) fn label(&self) -> String {
        format!("{} ({})", self.file.client.id, self.label_from(None))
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

/// `project` is the project whose servers these are, or none for the user's own.
fn load_switches(
    file: &ClientFile,
    project: Option<&Path>,
    servers: &[&str],
    places: &Places,
    files: &mut Files,
) -> Switches {
    let mut switches = Switches::default();
    for ClientFile { path, .. } in std::iter::once(file).chain(&file.settings_files(places)) {
        let Ok(Some(text)) = files.read(path) else { continue };
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        match &Document::parse(&text, if is_toml { Syntax::Toml } else { file.client.syntax }) {
            Ok(document) => {
                let settings = SettingsFile { path, document, servers_path: &file.path, project, servers };
                (file.client.read_switches)(&settings, &mut switches);
            }
            // It may be turning off any server that it names.
            Err(_) if ["disabled", "excluded", "false"].iter().any(|word| text.contains(word)) => {
                switches.turn_off(text.split('"').map(str::to_owned), path);
                switches.restrictions.add_unreadable(path, &text, servers);
            }
            Err(_) => switches.restrictions.add_unreadable(path, &text, servers),
        }
    }
    switches
}

fn why_disabled(name: &str, entry: &Value, switches: &Switches) -> Option<String> {
    let says = |key: &str, word: &str| entry.get(key).is_some_and(|value| value.to_string().trim_matches('"') == word);
    if says("disabled", "true") || says("enabled", "false") {
        return Some("it is disabled".into());
    }
    let file = switches.turned_off_by(name).or_else(|| switches.left_out_by(name))?;
    Some(format!("it is disabled in {}", file.display()))
}
