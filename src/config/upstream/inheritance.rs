//! Which of the gateway's own variables a child is given: `inherit_env`, and the secrets that it never covers.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_yaml::Value;

use crate::config::values::variable_name;
use crate::config::variables::{Binding, expand};
use crate::support::error::Result;
use crate::support::platform::{self, System};
use crate::support::scalars::Switch;
use crate::support::secret::is_secret_name;

/// `setup` starts a name with this when it makes up a variable for one server.
const MADE_FOR_ONE_SERVER: &str = "MCP_";

/// A reload can drop the key that named a secret, but the secret stays in this process's environment.
static EVER_NAMED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`inherit_env` is true, false, or a list of variables")]
pub(crate) enum InheritEnv {
    Named(Vec<String>),
    All(bool),
    /// Such as `yes`, which reaches an untagged enum as text.
    #[schemars(skip)]
    AllInWords(Switch),
}

/// What a child inherits beyond the few variables that every child does.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Inheritance {
    all: bool,
    named: Vec<String>,
    secrets: BTreeSet<String>,
}

impl Inheritance {
    pub(super) fn new(written: Option<InheritEnv>) -> Result<Self> {
        Ok(match written {
            None => Self::default(),
            Some(InheritEnv::All(all) | InheritEnv::AllInWords(Switch(all))) => Self { all, ..Self::default() },
            Some(InheritEnv::Named(names)) => {
                let named = names.into_iter().map(|name| variable_name(name, "inherit_env"));
                Self { named: named.collect::<Result<_>>()?, ..Self::default() }
            }
        })
    }

    pub(in crate::config) fn everything() -> Self {
        Self { all: true, ..Self::default() }
    }

    pub(in crate::config) fn is_widened(&self) -> bool {
        self.all || !self.named.is_empty()
    }

    pub(in crate::config) fn withhold(&mut self, secrets: &BTreeSet<String>) {
        self.secrets = secrets.clone();
    }

    pub(crate) fn covers(&self, name: &OsStr) -> bool {
        let text = name.to_string_lossy();
        let is_it = |other: &String| System::THIS.is_same_variable(other, name);
        let is_ours = text.to_uppercase().starts_with("REEFLEX_") || self.secrets.iter().any(is_it);
        // They usually hold the key of our own collector.
        let is_for_traces = text.starts_with("OTEL_EXPORTER_") && text.ends_with("_HEADERS");
        let is_wanted = self.all && !may_be_one_servers_secret(&text) && !is_for_traces || self.named.iter().any(is_it);
        platform::is_inherited_variable(name) || !is_ours && is_wanted
    }
}

/// Such a variable stays in the client's file when its upstream is deleted from the YAML by hand.
fn may_be_one_servers_secret(name: &str) -> bool {
    name.starts_with(MADE_FOR_ONE_SERVER) && (is_secret_name(name) || name.split('_').any(|word| word == "KEY"))
}

/// The secrets in our environment that `config`, a whole file, names.
///
/// One that is not set is left out, so that naming it in a reload restarts no child.
pub(in crate::config) fn own_secrets(config: &Value) -> BTreeSet<String> {
    let mut secrets = EVER_NAMED.lock();
    let mut named = Vec::new();
    find_secrets(config, "", &mut named);
    secrets.extend(named.into_iter().filter(|name| std::env::var_os(name).is_some()));
    secrets.clone()
}

/// It goes by the spelling of `key`, so that a new kind of secret needs no entry here.
fn find_secrets(value: &Value, key: &str, found: &mut Vec<String>) {
    let names_secrets = key.ends_with("_env") && key != "inherit_env";
    match value {
        Value::String(name) if names_secrets => found.push(name.trim().to_owned()),
        Value::String(template) => {
            let references = std::cell::RefCell::new(Vec::new());
            let _ = expand(template, |name| {
                references.borrow_mut().push(name.to_owned());
                Binding::Keep
            });
            found.extend(references.take().into_iter().filter(|name| name.starts_with(MADE_FOR_ONE_SERVER)));
        }
        Value::Sequence(items) => items.iter().for_each(|item| find_secrets(item, key, found)),
        Value::Mapping(members) => {
            // The keys under these are headers and a server's own variables, and not settings.
            let holds_settings = !names_secrets && key != "env";
            for (inner, value) in members {
                find_secrets(value, inner.as_str().filter(|_| holds_settings).unwrap_or(key), found);
            }
        }
        _ => {}
    }
}
