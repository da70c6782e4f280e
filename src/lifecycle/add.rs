//! Adds one upstream, described on the command line, to the YAML.

use std::path::Path;

use serde_json::json;

use super::files::Files;
use super::registry::{self, Registry};
use super::yaml_text::Item;
use super::{known, references, scope};
use crate::config::check_name;
use crate::decision::Environment;
use crate::support::error::{Context, Error, Result};

pub(crate) enum Reach {
    Command(Vec<String>),
    Url { url: String, token_env: Option<String> },
}

pub(crate) struct NewUpstream {
    pub name: String,
    pub reach: Reach,
    pub system: Option<String>,
    pub environment: Environment,
    pub required: bool,
}

/// Creates the file if there is none, and returns what the user should know.
pub(crate) fn add(new: NewUpstream, config: &Path) -> Result<Vec<String>> {
    check_name(&new.name)?;
    let mut files = Files::default();
    let mut registry = Registry::open(config, &mut files)?;
    if registry.names().any(|name| name == new.name) {
        return Err(Error::new(format!("upstream '{}' already exists in {}", new.name, config.display()))
            .with_hint("choose another name, or edit that file"));
    }
    let mut upstream = json!({"name": new.name});
    match new.reach {
        Reach::Url { url, token_env } => {
            upstream["url"] = url.into();
            if let Some(name) = token_env {
                upstream["auth"] = json!({"token_env": name});
            }
        }
        Reach::Command(command) => {
            let here = std::env::current_dir().context("cannot find the working directory")?;
            let names_a_file_here =
                command.iter().any(|word| Path::new(word).is_relative() && Path::new(word).exists());
            upstream["command"] = command.into();
            if names_a_file_here && !config.parent().is_some_and(|folder| scope::same_folder(folder, &here)) {
                upstream["cwd"] = references::literal(&here.to_string_lossy()).into();
            }
        }
    }
    let address = registry::address(&upstream);
    let system = new.system.as_ref().unwrap_or(&new.name);
    upstream["target"] = json!({"system": system, "environment": new.environment});
    upstream["required"] = new.required.into();
    if known::starts_slowly(&address) {
        upstream["connect_timeout"] = registry::seconds(known::SLOW_START).into();
    }
    registry::check(&upstream)?;

    if registry.is_new {
        registry.start(None, None);
    }
    registry.append(&[Item { comment: None, value: &upstream }])?;
    registry.save(&mut files)?;
    files.commit()?;

    let mut warnings = Vec::new();
    if let Some(starter) = known::starter(&address).filter(|starter| new.system.is_none() && starter != system) {
        warnings.push(format!(
            "there is a starter mapping for this server; set its `target.system` to {starter} to use it"
        ));
    }
    if known::may_hold_secret(&address) {
        warnings
            .push("it may hold a secret, so the file is now private; write '${NAME}' to use a variable instead".into());
    }
    Ok(warnings)
}
