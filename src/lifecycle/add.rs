//! Adds one upstream, described on the command line, to the YAML.

use std::path::Path;

use serde_json::json;

use super::edit::yaml::ListItem;
use super::files::Files;
use super::gateway_config::{self, GatewayConfig};
use super::recognition::SystemChoice;
use super::same_file::is_same_file;
use super::{known_servers, references};
use crate::config::{Config, check_name, mappings};
use crate::decision::{Environment, Profile};
use crate::support::error::{Context, Error, Result};

pub(crate) enum NewEndpoint {
    Command(Vec<String>),
    Url { url: String, token_env: Option<String>, login: bool },
}

pub(crate) struct NewUpstream {
    pub name: String,
    pub endpoint: NewEndpoint,
    pub system: Option<String>,
    pub environment: Environment,
    pub required: bool,
}

/// Creates the file if there is none, and returns what the user should know.
pub(crate) fn add(new: NewUpstream, path: &Path) -> Result<Vec<String>> {
    check_name(&new.name)?;
    let mut files = Files::default();
    let mut config = GatewayConfig::open(path, &mut files)?;
    if config.names().any(|name| name == new.name) {
        return Err(Error::new(format!("upstream '{}' already exists in {}", new.name, path.display()))
            .with_hint("choose another name, or edit that file"));
    }
    let mut upstream = json!({"name": new.name});
    match new.endpoint {
        NewEndpoint::Url { url, token_env, login } => {
            upstream["url"] = url.into();
            if let Some(name) = token_env {
                upstream["auth"] = json!({"token_env": name});
            } else if login {
                upstream["auth"] = json!({"login": {}});
            }
        }
        NewEndpoint::Command(command) => {
            let here = std::env::current_dir().context("cannot find the working directory")?;
            let names_a_file_here =
                command.iter().any(|word| Path::new(word).is_relative() && Path::new(word).exists());
            upstream["command"] = command.into();
            if names_a_file_here && !path.parent().is_some_and(|folder| is_same_file(folder, &here)) {
                upstream["cwd"] = references::literal(&here.to_string_lossy()).into();
            }
        }
    }
    let address = gateway_config::address(&upstream);
    let folder = Config::load(path).ok().and_then(|config| config.mappings_dir);
    let has_own_file = |system: &str| mappings::has_file(folder.as_deref(), system);
    let SystemChoice { system, warning } = match new.system.or(has_own_file(&new.name).then(|| new.name.clone())) {
        Some(system) => SystemChoice { system, warning: None },
        None => SystemChoice::new(&new.name, &address, has_own_file),
    };
    upstream["target"] = json!({"system": system, "environment": new.environment});
    upstream["required"] = new.required.into();
    if known_servers::starts_slowly(&address) {
        upstream["connect_timeout"] = gateway_config::seconds(known_servers::SLOW_START).into();
    }
    gateway_config::check(&upstream)?;

    if config.is_new {
        config.start(None, Profile::Strict, None, None);
    }
    config.append(&[ListItem { comment: None, value: &upstream }])?;
    config.save(&mut files)?;
    files.commit()?;

    let mut warnings = Vec::from_iter(warning);
    if known_servers::may_hold_secret(&address) {
        warnings
            .push("it may hold a secret, so the file is now private; write '${NAME}' to use a variable instead".into());
    }
    Ok(warnings)
}
