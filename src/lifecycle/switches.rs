//! What a client says about its servers outside their entries: off lists, allow lists and tool rules.

use std::path::PathBuf;

use serde_json::Value;

use super::clients::Client;
use super::document::Document;
use super::files::Files;
use super::locations::{ClientFile, Places};

/// A list that must name an entry for the client to start it unasked.
#[derive(Debug, Clone)]
pub(super) struct AllowList {
    pub file: ClientFile,
    pub path: Vec<String>,
    pub names: Vec<String>,
    /// A server that it leaves out is off. Otherwise the client asks about it.
    pub exclusive: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Switches {
    /// Names, and the file that turns each off.
    off: Vec<(String, PathBuf)>,
    pub allow_lists: Vec<AllowList>,
    deny_rules: Vec<String>,
    /// Settings that may name tools as `mcp__<server>__<tool>`.
    rule_texts: Vec<(String, PathBuf)>,
}

pub(super) fn words(list: Option<&Value>) -> Vec<String> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The files whose settings apply to the servers of `file`, itself first.
pub(super) fn related(file: &ClientFile, places: &Places) -> Vec<ClientFile> {
    let Places { home, project, .. } = places.around(file);
    let others = match file.client {
        Client::ClaudeCode | Client::ClaudeSettings => vec![
            project.join(".claude/settings.local.json"),
            project.join(".claude/settings.json"),
            home.join(".claude/settings.json"),
            home.join(".claude.json"),
        ],
        Client::Gemini => vec![
            project.join(".gemini/settings.json"),
            home.join(".gemini/settings.json"),
            home.join(".gemini/mcp-server-enablement.json"),
        ],
        _ => Vec::new(),
    };
    let others = others.into_iter().filter(|path| *path != file.path).map(|path| ClientFile { path, ..file.clone() });
    std::iter::once(file.clone()).chain(others).collect()
}

impl Switches {
    /// `project` is the project whose servers these are, or none for the user's own.
    pub(super) fn load(file: &ClientFile, project: Option<&str>, places: &Places, files: &mut Files) -> Self {
        let mut switches = Self::default();
        for other in related(file, places) {
            let Ok(Some(text)) = files.read(&other.path) else { continue };
            match Document::parse(&text, file.client.syntax()) {
                Ok(settings) if file.client == Client::Gemini => switches.read_gemini(&other, &settings),
                Ok(settings) => switches.read_claude(&other, &settings, project, file.path.ends_with(".mcp.json")),
                // It may be turning off any server that it names.
                Err(_) if ["disabled", "excluded", "false"].iter().any(|word| text.contains(word)) => {
                    switches.turn_off(text.split('"').map(str::to_owned), &other);
                }
                Err(_) => {}
            }
        }
        switches
    }

    fn turn_off(&mut self, names: impl IntoIterator<Item = String>, file: &ClientFile) {
        self.off.extend(names.into_iter().map(|name| (name, file.path.clone())));
    }

    fn read_allow_list(&mut self, file: &ClientFile, settings: &Document, path: &[&str], exclusive: bool) {
        let names = words(settings.get(path));
        if !names.is_empty() {
            let path = path.iter().map(|key| (*key).to_owned()).collect();
            self.allow_lists.push(AllowList { file: file.clone(), path, names, exclusive });
        }
    }

    fn read_gemini(&mut self, file: &ClientFile, settings: &Document) {
        self.turn_off(words(settings.get(&["mcp", "excluded"])), file);
        self.turn_off(words(settings.get(&["excludeMCPServers"])), file);
        self.read_allow_list(file, settings, &["mcp", "allowed"], true);
        self.read_allow_list(file, settings, &["allowMCPServers"], true);
        if file.path.ends_with("mcp-server-enablement.json") {
            let states = settings.value().as_object().into_iter().flatten();
            self.turn_off(states.filter(|(_, state)| state["enabled"] == false).map(|(name, _)| name.clone()), file);
        }
    }

    fn read_claude(&mut self, file: &ClientFile, settings: &Document, project: Option<&str>, is_mcp_json: bool) {
        // A user-level server that one project has turned off must not start there behind the gateway.
        let projects = settings.get(&["projects"]).and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
        let projects = projects.filter(|key| project.is_none_or(|project| super::scope::same_folder(key, project)));
        for section in std::iter::once(vec![]).chain(projects.map(|key| vec!["projects", key])) {
            let path = |key| [section.as_slice(), &[key]].concat();
            self.turn_off(words(settings.get(&path("disabledMcpServers"))), file);
            if is_mcp_json || file.client == Client::ClaudeSettings {
                self.turn_off(words(settings.get(&path("disabledMcpjsonServers"))), file);
            }
            if is_mcp_json {
                self.read_allow_list(file, settings, &path("enabledMcpjsonServers"), false);
            }
        }
        self.deny_rules.extend(words(settings.get(&["permissions", "deny"])));
        let rules = ["permissions", "hooks"].iter().filter_map(|key| settings.get(&[key]));
        self.rule_texts.extend(rules.map(|rules| (rules.to_string(), file.path.clone())));
    }

    /// The file that names this server as off.
    pub(super) fn turned_off_by(&self, name: &str) -> Option<&PathBuf> {
        // Gemini CLI stores names in lower case.
        self.off.iter().find(|(off, _)| off == name || *off == name.to_lowercase()).map(|(_, file)| file)
    }

    /// The file whose allow list leaves this server out.
    pub(super) fn left_out_by(&self, name: &str) -> Option<&PathBuf> {
        let omits = |list: &&AllowList| list.exclusive && !list.names.iter().any(|allowed| allowed == name);
        self.allow_lists.iter().find(omits).map(|list| &list.file.path)
    }

    /// Globs for the tools of this server that permission rules deny.
    pub(super) fn denied_tools(&self, name: &str) -> Vec<String> {
        let prefix = rule_prefix(name);
        let tools = self.deny_rules.iter().filter_map(|rule| match rule.strip_prefix(&prefix)? {
            "" => Some("*"),
            rest => rest.strip_prefix("__"),
        });
        tools.map(|tool| tool.split('*').map(globset::escape).collect::<Vec<_>>().join("*")).collect()
    }

    /// The file with rules that name this server's tools.
    pub(super) fn rules_about(&self, name: &str) -> Option<&PathBuf> {
        let forms = ["__", "\""].map(|end| rule_prefix(name) + end);
        self.rule_texts.iter().find(|(text, _)| forms.iter().any(|form| text.contains(form))).map(|(_, file)| file)
    }
}

pub(super) fn rule_prefix(name: &str) -> String {
    format!("mcp__{}", name.replace(|each: char| !each.is_ascii_alphanumeric() && each != '-', "_"))
}
