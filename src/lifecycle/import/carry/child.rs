//! Carries a server that the client starts: its command, variables and working directory.

use std::path::Path;

use serde_json::Map;

use super::carrier::Carrier;
use super::values::{Obstacle, list, pairs};
use crate::lifecycle::clients::{Launch, Meaning, Piece};
use crate::lifecycle::known_servers;
use crate::lifecycle::references::{Expander, literal};

impl Carrier<'_> {
    fn translate(&mut self, written: &str, own_env: &[(&str, String)]) -> Result<String, Obstacle> {
        self.template(self.expander.pieces(written), own_env)
    }

    /// Returns the command as the client wrote it.
    pub(super) fn child(&mut self, program: &str) -> Result<Vec<String>, Obstacle> {
        let Launch { keys, holder } = self.client().launch(self.entry);
        let is_line =
            self.client().splits_command && !program.split(' ').next().unwrap_or(program).contains(['/', '\\']);
        let mut written = is_line.then(|| shlex::split(program)).flatten().unwrap_or_else(|| vec![program.to_owned()]);
        written.extend(list(holder, keys.args)?.unwrap_or_default());
        let own_env = pairs(holder, keys.env)?;
        let command: Result<Vec<_>, _> = written.iter().map(|word| self.translate(word, &own_env)).collect();
        self.set("command", command?);

        let mut env = Map::new();
        let mut passed_by_name = Vec::new();
        for key in self.keys.meaning(Meaning::PassedVariables) {
            passed_by_name.extend(list(self.entry, key)?.unwrap_or_default());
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
        if let Some(cwd) = self.working_directory()? {
            self.set("cwd", cwd);
        }
        Ok(written)
    }

    /// Left out, it would be the folder of the YAML, which is not where the client ran the server.
    fn working_directory(&mut self) -> Result<Option<String>, Obstacle> {
        let Expander { scope, places } = self.expander;
        let base = scope.project.as_ref().unwrap_or(&places.project);
        let text = |path: &Path| literal(&path.components().as_path().to_string_lossy());
        let Some(written) = self.entry["cwd"].as_str().filter(|cwd| !cwd.is_empty()) else {
            if scope.project.is_none() && self.client().runs_in_a_shell {
                if self.client().own_key(Meaning::PassedVariables).is_some() {
                    self.passed.by_name.insert("PWD".into());
                }
                return Ok(Some(format!("${{PWD:-{}}}", text(&places.home))));
            }
            return Ok(scope.project.as_deref().map(text));
        };
        let mut pieces = self.expander.pieces(written);
        if let Some(Piece::Text(start)) = pieces.first_mut() {
            let is_windows_path = start.get(1..2) == Some(":") || start.starts_with("\\\\");
            let anchored = match start.strip_prefix("~/") {
                Some(rest) => places.home.join(rest),
                None if is_windows_path => start.as_str().into(),
                None => base.join(start.trim_start_matches("./")),
            };
            *start = anchored.to_string_lossy().into_owned();
        }
        self.template(pieces, &[]).map(Some)
    }
}
