//! Turns an upstream's settings into a command to run: variables, environment, folder and program.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::search::Search;
use crate::config::ChildConfig;
use crate::config::variables::{Binding, expand, from_process};
use crate::support::error::{Error, Result};
use crate::support::platform::System;
use crate::support::secret::is_secret_name;

/// Shorter values would match ordinary text.
const MIN_SECRET_BYTES: usize = 6;

pub(super) struct Launch {
    words: Vec<String>,
    environment: BTreeMap<OsString, OsString>,
    folder: PathBuf,
    config_folder: PathBuf,
    sets_its_own_path: bool,
    /// Values that must not show when the child's output is logged or quoted.
    pub secrets: Vec<String>,
}

impl Launch {
    pub(super) fn resolve(config: &ChildConfig) -> Result<Self> {
        let secrets = RefCell::new(Vec::new());
        let note = |name: &str, value: &str| {
            let password = url::Url::parse(value).ok().and_then(|url| url.password().map(str::to_owned));
            // `PWD` has the name of a secret, and its path belongs in an error.
            let is_a_path = || Path::new(value).is_absolute() && Path::new(value).exists();
            let secret = password.or_else(|| (is_secret_name(name) && !is_a_path()).then(|| value.to_owned()));
            secrets.borrow_mut().extend(secret.filter(|secret| secret.len() >= MIN_SECRET_BYTES));
        };
        let lookup = |name: &str| {
            let binding = from_process(name);
            if let Binding::Value(value) = &binding {
                note(name, value);
            }
            binding
        };
        let mut environment: BTreeMap<OsString, _> =
            std::env::vars_os().filter(|(name, _)| config.inheritance.covers(name)).collect();
        for (name, value) in &environment {
            note(&name.to_string_lossy(), &value.to_string_lossy());
        }
        for (name, template) in &config.env {
            let value = expand(template, lookup)?;
            note(name, &value);
            // Windows itself spells it `Path`, and a config usually says `PATH`.
            environment.retain(|inherited, _| !System::THIS.is_same_variable(inherited, name));
            environment.insert(name.into(), value.into());
        }
        let word = |word: &String| match config.wrapped {
            true => Ok(word.clone()),
            false => expand(word, |name| if config.env.contains_key(name) { Binding::Keep } else { lookup(name) }),
        };
        let words = config.command.iter().map(word).collect::<Result<_>>()?;
        let folder = config
            .cwd
            .as_ref()
            .map(|cwd| expand(cwd, lookup))
            .transpose()?
            .map_or_else(|| config.base.clone(), |cwd| config.base.join(cwd));
        let sets_its_own_path = config.env.keys().any(|name| is_path_variable(name.as_ref()));
        Ok(Self {
            words,
            environment,
            folder,
            config_folder: config.base.clone(),
            sets_its_own_path,
            secrets: secrets.take(),
        })
    }

    pub(super) fn command(&self) -> Result<Command> {
        let (program, arguments) = self.words.split_first().ok_or_else(|| Error::new("`command` is empty"))?;
        if !self.folder.is_dir() {
            return Err(Error::new(format!("its cwd, {}, is not a folder", self.folder.display())));
        }
        let path = self.environment.iter().find(|(name, _)| is_path_variable(name)).map(|(_, path)| path.clone());
        let mut search = Search { system: System::THIS, path: path.unwrap_or_default(), folder: &self.folder };
        if !self.sets_its_own_path {
            search.add_usual_folders(program, dirs::home_dir().as_deref());
        }
        let mut command = Command::new(search.find(program, &self.config_folder)?);
        command.args(arguments).env_clear().envs(&self.environment).current_dir(&self.folder);
        if !search.path.is_empty() {
            command.env("PATH", search.path);
        }
        Ok(command)
    }
}

fn is_path_variable(name: &OsStr) -> bool {
    System::THIS.is_same_variable(name, "PATH")
}
