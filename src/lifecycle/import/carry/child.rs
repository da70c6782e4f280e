//! Carries a server that the client starts: its command, variables and working directory.

use std::path::Path;

use serde_json::{Map, Value};

use super::carrier::Carrier;
use super::sign_in::SignIn;
use super::values::{Obstacle, list, pairs};
use crate::lifecycle::clients::{Inherited, Launch, Meaning, Piece};
use crate::lifecycle::known_servers;
use crate::lifecycle::references::{Expander, literal};
use crate::support::secret::is_secret_name;

impl Carrier<'_> {
    fn translate(&mut self, written: &str, own_env: &[(&str, String)]) -> Result<String, Obstacle> {
        let own_names: Vec<_> = own_env.iter().map(|(name, _)| *name).collect();
        self.warnings.extend(self.expander.unexpanded(written, &own_names));
        self.template(self.expander.pieces(written), own_env)
    }

    pub(super) fn written_command(&self, program: &str) -> Result<Vec<String>, Obstacle> {
        let Launch { keys, holder } = self.client().launch(self.entry);
        let is_line =
            self.client().splits_command && !program.split(' ').next().unwrap_or(program).contains(['/', '\\']);
        let words = is_line.then(|| self.expander.places.system.split_command(program)).flatten();
        let mut written = words.unwrap_or_else(|| vec![program.to_owned()]);
        written.extend(list(holder, keys.args)?.into_iter().flatten().skip(keys.is_one_list().into()));
        Ok(written)
    }

    /// Returns the command as the client wrote it.
    pub(super) fn child(&mut self, written: Vec<String>) -> Result<Vec<String>, Obstacle> {
        if let SignIn::Stated(_) = self.stated_sign_in()? {
            return Err("it has OAuth settings, but no URL".into());
        }
        let Launch { keys, holder } = self.client().launch(self.entry);
        let own_env = pairs(holder, keys.env)?;
        let words: Vec<_> = written.iter().map(|word| self.with_home(word)).collect();
        let command: Result<Vec<_>, _> = words.iter().map(|word| self.translate(word, &own_env)).collect();
        self.set("command", command?);

        let mut env = Map::new();
        let mut passed_by_name = Vec::new();
        for key in self.keys.meaning(Meaning::PassedVariables) {
            passed_by_name.extend(list(self.entry, key)?.unwrap_or_default());
        }
        for name in self.shared_tokens(&written, &own_env) {
            let known_as = self.passed.forward(self.client(), &name, false, None);
            env.insert(name, format!("${{{known_as}:-}}").into());
        }
        for name in passed_by_name {
            let known_as = self.passed.forward(self.client(), &name, true, None);
            env.insert(name, format!("${{{known_as}:-}}").into());
        }
        for (name, value) in &own_env {
            env.insert((*name).to_owned(), self.translate(value, &[])?.into());
        }
        if own_env.iter().any(|(_, value)| matches!(self.expander.pieces(value).as_slice(), [Piece::Text(_)])) {
            self.warnings.push("its `env` values are copied as they are; review them for secrets".into());
        } else if known_servers::may_hold_secret(&written) {
            self.warnings.push("its arguments are copied as they are; review them for secrets".into());
        }
        if !env.is_empty() {
            self.set("env", env);
        }
        match self.client().inherited {
            Inherited::All | Inherited::AllButSecrets => {
                self.set("inherit_env", true);
                self.warn_of_secrets_in_the_gateways_entry();
            }
            Inherited::Only([]) => {}
            Inherited::Only(names) => self.set("inherit_env", names),
        }
        let cwd = self.working_directory()?;
        self.set("cwd", cwd);
        Ok(written)
    }

    /// The client would not have given these to this server. A user or an older release put them there for another.
    fn warn_of_secrets_in_the_gateways_entry(&mut self) {
        let is_given_anyway = |name: &str, written: &str| {
            self.client().inherited == Inherited::All
                && matches!(self.expander.pieces(written).as_slice(), [Piece::Variable { name: source, .. }] if source == name)
        };
        let exposed = self.passed.env.iter().filter(|(name, written)| {
            let is_withheld = name.starts_with("MCP_") || name.starts_with("REEFLEX_");
            is_secret_name(name) && !is_withheld && !is_given_anyway(name, written)
        });
        let warnings = Vec::from_iter(exposed.map(|(name, _)| {
            format!("it may inherit {name} from the gateway's entry; to prevent that, take out its `inherit_env`")
        }));
        self.warnings.extend(warnings);
    }

    /// The variables that `command` names, as in `docker -e NAME`, and that are also a remote server's credentials.
    ///
    /// The gateway counts those as its own secrets, so they are not inherited.
    fn shared_tokens(&self, command: &[String], own_env: &[(&str, String)]) -> Vec<String> {
        let headers = self.expander.scope.servers.iter().filter_map(|server| server.entry["headers"].as_object());
        let values = headers.flat_map(Map::values).filter_map(Value::as_str);
        let tokens = values.flat_map(|value| self.expander.pieces(value)).filter_map(|piece| match piece {
            Piece::Variable { name, .. } => Some(name),
            _ => None,
        });
        let is_named = |name: &String| command.iter().any(|word| word.trim_start_matches("--env=") == name);
        let is_inherited =
            |name: &String| self.client().inherited == Inherited::All && own_env.iter().all(|(own, _)| own != name);
        tokens.filter(|name| is_named(name) && is_inherited(name)).collect()
    }

    fn with_home(&self, word: &str) -> String {
        let rest = after_tilde(word).filter(|_| self.client().expands_tilde);
        rest.map_or_else(|| word.to_owned(), |rest| format!("{}{rest}", self.expander.places.home.display()))
    }

    /// Left out, it would be the folder of the YAML, which is not where the client ran the server.
    fn working_directory(&mut self) -> Result<String, Obstacle> {
        let Expander { scope, places } = self.expander;
        let text = |path: &Path| literal(&path.components().as_path().to_string_lossy());
        // A client starts the gateway where it would have started any other server of the user's.
        let base = scope.project.as_deref().map_or_else(|| format!("${{PWD:-{}}}", text(&places.home)), text);
        let mut pieces = self.expander.pieces(self.entry["cwd"].as_str().unwrap_or_default());
        let anchor = match pieces.first_mut() {
            None => base,
            Some(Piece::Text(start)) if is_absolute_anywhere(start) => String::new(),
            Some(Piece::Text(start)) => {
                let (anchor, rest) = match after_tilde(start) {
                    Some(rest) => (text(&places.home), rest.to_owned()),
                    None if start.as_str() == "." => (base, String::new()),
                    None => (base, format!("{}{}", std::path::MAIN_SEPARATOR, start.trim_start_matches("./"))),
                };
                *start = rest;
                anchor
            }
            Some(_) => String::new(),
        };
        Ok(anchor + &self.template(pieces, &[])?)
    }
}

fn after_tilde(path: &str) -> Option<&str> {
    path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
}

pub(super) fn is_absolute_anywhere(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":")
}
