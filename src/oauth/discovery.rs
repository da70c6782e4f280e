//! Asks the pinned issuer, and nobody else, where its token endpoint is.

use serde::Deserialize;
use url::Url;

use super::{client_for, get_json};
use crate::support::error::{Context, Error, Result};
use crate::support::text::clip;

pub(super) struct TokenEndpoint {
    pub url: Url,
    pub client: reqwest::Client,
    /// It takes the secret in the form, and not by HTTP Basic, which is the default.
    pub secret_in_form: bool,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    token_endpoint: String,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

pub(super) async fn discover(issuer: &Url) -> Result<TokenEndpoint> {
    let client = client_for(issuer)?;
    let mut failures = Vec::new();
    for url in metadata_urls(issuer) {
        match get_json(&client, &url).await.map_err(Error::new).and_then(|metadata| endpoint(issuer, metadata)) {
            Ok(endpoint) => return Ok(endpoint),
            Err(cause) => failures.push(format!("{}: {cause}", url.path())),
        }
    }
    Err(Error::new(format!("it has no usable metadata ({})", failures.join("; ")))
        .with_hint("auth.oauth.issuer must be the `issuer` that the authorization server publishes"))
}

/// RFC 8414 first, then OpenID Connect, in the order that MCP specifies.
fn metadata_urls(issuer: &Url) -> Vec<Url> {
    let tenant = issuer.path().trim_end_matches('/');
    let mut paths = vec![
        format!("/.well-known/oauth-authorization-server{tenant}"),
        format!("/.well-known/openid-configuration{tenant}"),
        format!("{tenant}/.well-known/openid-configuration"),
    ];
    paths.dedup();
    let at = |path: &String| {
        let mut url = issuer.clone();
        url.set_path(path);
        url
    };
    paths.iter().map(at).collect()
}

fn endpoint(issuer: &Url, metadata: Metadata) -> Result<TokenEndpoint> {
    let is_pinned = |named: Url| named.as_str().trim_end_matches('/') == issuer.as_str().trim_end_matches('/');
    if !metadata.issuer.parse().is_ok_and(is_pinned) {
        return Err(Error::new(format!("it names another issuer, '{}'", clip(&metadata.issuer, 200))));
    }
    let url: Url = metadata.token_endpoint.parse().context("its token_endpoint")?;
    // Large providers keep the endpoint on a second host. Only TLS on both legs makes that the issuer's word.
    if url.origin() != issuer.origin() && (issuer.scheme(), url.scheme()) != ("https", "https") {
        return Err(Error::new("its token_endpoint is on another origin, which needs https for both"));
    }
    let methods = metadata.token_endpoint_auth_methods_supported.unwrap_or_default();
    let takes = |method: &str| methods.iter().any(|supported| supported == method);
    let secret_in_form = takes("client_secret_post") && !takes("client_secret_basic");
    Ok(TokenEndpoint { client: client_for(&url)?, url, secret_in_form })
}
