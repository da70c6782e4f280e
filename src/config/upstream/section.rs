//! One entry of `upstreams:` as it is written. The doc comments here become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use super::inheritance::InheritEnv;
use super::login::LoginSection;
use crate::config::filter::FilterSection;
use crate::decision::Environment;
use crate::support::scalars::{Seconds, Switch, UniqueMap, Words, written};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UpstreamSection {
    /// Tools appear as `<name>__<tool>`.
    pub name: String,
    /// The program to start and its arguments.
    pub command: Option<Words>,
    /// Added to the few variables that a child inherits.
    #[schemars(with = "Option<std::collections::BTreeMap<String, serde_json::Value>>")]
    pub env: Option<UniqueMap<String>>,
    /// Give the child all of the gateway's variables, or those listed, less the gateway's own secrets.
    pub inherit_env: Option<InheritEnv>,
    pub cwd: Option<String>,
    /// The endpoint of an HTTP server.
    pub url: Option<String>,
    pub transport: Option<UrlTransport>,
    pub auth: Option<AuthSection>,
    /// Headers to send, each naming the variable that holds its value.
    pub headers_env: Option<UniqueMap<String>>,
    pub target: TargetSection,
    /// Refuse to start without it. The default is true.
    pub required: Option<Switch>,
    /// Believe its `readOnlyHint` and `destructiveHint`.
    pub trust_annotations: Option<Switch>,
    /// Parse the SQL arguments that its mapping declares. The default is true under the `workstation` profile.
    pub inspect_sql: Option<Switch>,
    pub unclassified: Option<Unclassified>,
    /// Globs on the upstream's own tool names.
    pub tools: Option<FilterSection>,
    /// Globs on the upstream's own prompt names.
    pub prompts: Option<FilterSection>,
    /// Globs on URIs.
    pub resources: Option<FilterSection>,
    pub isolation: Option<Isolation>,
    /// With `isolation: caller`: how many callers may have a session or child at once.
    pub max_callers: Option<std::num::NonZeroUsize>,
    /// With `isolation: caller`: how long one is kept for a caller that makes no request.
    pub idle_timeout: Option<Seconds>,
    pub connect_timeout: Option<Seconds>,
    pub call_timeout: Option<Seconds>,
    /// With false, tools and prompts keep their own names.
    pub prefix: Option<Switch>,
    pub protocol: Option<Protocol>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TargetSection {
    /// Chooses the mapping file, `<system>.yaml`.
    pub system: String,
    pub environment: Environment,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AuthSection {
    /// The variable that holds a bearer token, read at each connection.
    pub token_env: Option<String>,
    pub oauth: Option<OAuthSection>,
    /// Trades each caller's token for one that is meant for this upstream (RFC 8693).
    pub exchange: Option<OAuthSection>,
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "LoginSection")]
    pub login: Option<LoginSection>,
}

/// OAuth client credentials. The secret goes to this issuer alone.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OAuthSection {
    pub issuer: String,
    pub client_id: String,
    pub client_secret_env: String,
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Sent as `audience`, for an issuer that needs it.
    pub audience: Option<String>,
    /// Sent as `resource` in place of the upstream's URL. With `false`, none is sent.
    #[schemars(extend("type" = ["string", "boolean", "null"]))]
    pub resource: Option<String>,
}

/// Whether the callers of a service share one session or child of an upstream.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Isolation {
    Shared,
    Caller,
}

/// What production does with a tool that nothing classifies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unclassified {
    #[default]
    Deny,
    Hold,
}

/// How to reach an upstream that has a `url`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum UrlTransport {
    /// Streamable HTTP, then HTTP+SSE if that is refused.
    #[default]
    Auto,
    StreamableHttp,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

/// Which era of MCP to speak to an upstream.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    /// `initialize`, then `server/discover` if that is refused.
    #[default]
    Auto,
    Legacy,
    Modern,
}
