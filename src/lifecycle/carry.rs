//! Turns one client entry into an upstream that behaves the same, or says why it cannot.

use serde_json::{Map, Value, json};

use super::clients::Client;
use super::gateway_entry::launch;
use super::references::{Expander, Passed, Piece, literal, variable_name};
use super::scope::Server;
use super::{known, registry};
use crate::decision::Environment;

/// Why an entry stays in the client.
pub(super) type Obstacle = String;

const URL_KEYS: [&str; 3] = ["httpUrl", "serverUrl", "url"];
const ALLOW_KEYS: [&str; 2] = ["includeTools", "enabled_tools"];
const DENY_KEYS: [&str; 3] = ["excludeTools", "disabledTools", "disabled_tools"];
const OTHER_KEYS: &str = "type transportType transport command args env env_vars cwd headers http_headers env_http_headers \
    bearer_token bearer_token_env_var timeout tool_timeout_sec startup_timeout_sec startup_timeout_ms disabled enabled source";
const CLIENT_FEATURES: [(&[&str], &str); 4] = [
    (&["envFile"], "the client loads its variables from a file"),
    (&["sandboxEnabled", "sandbox"], "the client runs it in a sandbox"),
    (&["oauth", "auth", "authProviderType", "oauth_resource", "scopes"], "the client signs in to it with OAuth"),
    (&["headersHelper"], "the client runs a program to make its headers"),
];

#[derive(Debug, Clone)]
pub(super) struct Carried {
    /// As the YAML will hold it.
    pub upstream: Value,
    /// What the gateway's entry passes on, this server's needs included.
    pub passed: Passed,
    pub warnings: Vec<String>,
}

pub(super) struct Carrier<'a> {
    pub(super) expander: Expander<'a>,
    pub(super) entry: &'a Value,
    pub(super) name: &'a str,
    pub(super) upstream: Map<String, Value>,
    pub(super) passed: Passed,
    pub(super) warnings: Vec<String>,
}

/// Carries `server` as the upstream `name`.
pub(super) fn carry(
    server: &Server,
    name: &str,
    environment: Environment,
    expander: Expander<'_>,
    passed: Passed,
) -> Result<Carried, Obstacle> {
    let entry = &server.entry;
    if server.repeated {
        return Err("two entries have this name, and the client sees only one; rename or remove the other".into());
    }
    if let Some((_, reason)) = CLIENT_FEATURES.iter().find(|(keys, _)| keys.iter().any(|key| is_set(&entry[key]))) {
        return Err((*reason).into());
    }
    let upstream = Map::from_iter([("name".to_owned(), name.into())]);
    let mut carrier = Carrier { expander, entry, name, upstream, passed, warnings: Vec::new() };
    let address = match (remote_url(entry, carrier.client())?, launch(entry).1) {
        (Some(url), _) => carrier.remote(url)?,
        (None, Some(program)) => carrier.child(program)?,
        (None, None) => return Err("it has no command or URL, as when an extension provides it".into()),
    };
    let system = known::starter(&address).unwrap_or(name);
    carrier.set("target", json!({"system": system, "environment": environment}));
    // In the client, a server that was down took no other with it.
    carrier.set("required", false);
    carrier.filters(&server.name)?;
    carrier.timeouts(known::starts_slowly(&address));
    carrier.warn_of_dropped_keys();
    let Carrier { upstream, passed, warnings, .. } = carrier;
    let upstream = Value::Object(upstream);
    registry::check(&upstream).map_err(|error| error.to_string())?;
    Ok(Carried { upstream, passed, warnings })
}

fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => map.get("enabled") != Some(&Value::Bool(false)),
        _ => true,
    }
}

/// The URL of a streamable HTTP server, or none for a stdio one.
fn remote_url(entry: &Value, client: Client) -> Result<Option<&str>, Obstacle> {
    let url = URL_KEYS.iter().find_map(|key| Some((*key, entry[key].as_str().filter(|url| !url.is_empty())?)));
    let kind = ["type", "transportType", "transport"].iter().find_map(|key| entry[key].as_str());
    let legacy = || Err("it uses the legacy SSE transport, which the gateway does not speak".into());
    match (kind.map(|kind| kind.to_lowercase().replace(['-', '_'], "")).as_deref(), url) {
        (Some("stdio"), _) | (None, None) => Ok(None),
        (Some("http" | "streamablehttp"), Some((_, url))) | (None, Some(("httpUrl", url))) => Ok(Some(url)),
        (Some("sse"), _) => legacy(),
        (Some(_), _) => Err(format!("the gateway cannot connect to it as type '{}'", kind.unwrap_or_default())),
        (None, Some(_)) if is_set(&entry["command"]) => Err("it has both a command and a URL".into()),
        (None, Some((_, url))) => {
            let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
            if matches!(client, Client::Cline | Client::Gemini) || path.ends_with("/sse") {
                legacy()
            } else {
                Ok(Some(url))
            }
        }
    }
}

fn scalar(value: &Value, key: &str) -> Result<String, Obstacle> {
    match value {
        Value::String(text) if !text.contains('\0') => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("`{key}` holds something that is not text")),
    }
}

pub(super) fn list(holder: &Value, key: &str) -> Result<Option<Vec<String>>, Obstacle> {
    match &holder[key] {
        Value::Null => Ok(None),
        Value::Array(items) => items.iter().map(|item| scalar(item, key)).collect::<Result<_, _>>().map(Some),
        _ => Err(format!("`{key}` is not a list")),
    }
}

/// A null value means that the name is not set.
pub(super) fn pairs<'a>(holder: &'a Value, key: &str) -> Result<Vec<(&'a str, String)>, Obstacle> {
    match &holder[key] {
        Value::Null => Ok(Vec::new()),
        Value::Object(map) => {
            let set = map.iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| Ok((name.as_str(), scalar(value, key)?))).collect()
        }
        _ => Err(format!("`{key}` is not a map")),
    }
}

impl Carrier<'_> {
    pub(super) fn client(&self) -> Client {
        self.expander.scope.file.client
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.upstream.insert(key.to_owned(), value.into());
    }

    /// `pieces` in our notation. `own_env` is given for a command, where the gateway leaves those names to the child.
    pub(super) fn template(&mut self, pieces: Vec<Piece>, own_env: &[(&str, String)]) -> Result<String, Obstacle> {
        let mut template = String::new();
        for piece in pieces {
            let (name, default) = match piece {
                Piece::Text(text) => {
                    let unescape = |text: String, name| text.replace(&format!("$${{{name}}}"), &format!("${{{name}}}"));
                    let names =
                        own_env.iter().map(|(name, _)| name).filter(|name| !text.contains(&format!("$${{{name}}}")));
                    let names = names.filter(|name| crate::config::variables::is_variable_name(name));
                    template += &names.fold(literal(&text), unescape);
                    continue;
                }
                Piece::ClientOnly(written) => (self.passed.bind(&variable_name(&[&written]), &written), None),
                Piece::Variable { name, default } => match own_env.iter().find(|(own, _)| *own == name) {
                    // As with `mcp-remote`, which is given the value in `env` and expands it itself.
                    Some((_, value)) if !value.contains('$') && default.is_none() => (name, None),
                    own => {
                        let alias = own.map(|_| variable_name(&[&name]));
                        (self.passed.forward(self.client(), &name, default.is_some(), alias), default)
                    }
                },
            };
            if template.ends_with('$') {
                return Err("it has a `$` just before a variable, which the gateway's config cannot express".into());
            }
            template += &default.map_or_else(|| format!("${{{name}}}"), |default| format!("${{{name}:-{default}}}"));
        }
        Ok(template)
    }

    fn filters(&mut self, client_name: &str) -> Result<(), Obstacle> {
        // Gemini CLI allows `tool(arguments)`.
        let globs =
            |names: Vec<String>| names.into_iter().map(|name| globset::escape(name.split('(').next().unwrap_or(&name)));
        let mut tools = Map::new();
        for key in ALLOW_KEYS {
            tools.extend(list(self.entry, key)?.map(|names| ("allow".to_owned(), globs(names).collect())));
        }
        let mut deny = self.expander.scope.switches.denied_tools(client_name);
        for key in DENY_KEYS {
            deny.extend(globs(list(self.entry, key)?.unwrap_or_default()));
        }
        tools.extend((!deny.is_empty()).then(|| ("deny".to_owned(), deny.into())));
        if !tools.is_empty() {
            self.set("tools", tools);
        }
        Ok(())
    }

    fn timeouts(&mut self, starts_slowly: bool) {
        let client = self.client();
        let number = |key| scalar(&self.entry[key], key).ok()?.trim().parse().ok().filter(|number: &f64| *number > 0.0);
        let startup = number("startup_timeout_sec").or(number("startup_timeout_ms").map(|number| number / 1000.0));
        let connect = [startup, starts_slowly.then_some(known::SLOW_START)].into_iter().flatten().reduce(f64::max);
        let call =
            number(client.timeout_key()).map_or(client.default_timeout(), |written| client.timeout_in_seconds(written));
        if let Some(connect) = connect {
            self.set("connect_timeout", registry::seconds(connect));
        }
        self.set("call_timeout", registry::seconds(call));
    }

    fn warn_of_dropped_keys(&mut self) {
        let carried: Vec<_> =
            OTHER_KEYS.split_whitespace().chain(URL_KEYS).chain(ALLOW_KEYS).chain(DENY_KEYS).collect();
        let keys = self.entry.as_object().into_iter().flatten();
        let dropped =
            keys.filter(|(key, value)| !carried.contains(&key.as_str()) && is_set(value) && **value != json!({}));
        let dropped: Vec<_> = dropped.map(|(key, _)| format!("`{key}`")).collect();
        if !dropped.is_empty() {
            self.warnings
                .push(format!("the gateway has no place for {}; `restore` brings that back", dropped.join(", ")));
        }
    }
}
