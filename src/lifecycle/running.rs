//! Requests to running programs: tells a gateway to reload, and asks whether reeflex-core is there.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::config::{Address, http_url};
use crate::support::error::{Context, Error, Result};
use crate::support::http_client;
use crate::support::limits;
use crate::support::secret::Secret;

/// The gateway answers once its new upstreams have connected, which may take a download.
pub(crate) const RELOAD_TIMEOUT: Duration = Duration::from_secs(150);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ReloadAnswer {
    #[serde(default)]
    pub added: Vec<String>,
    #[serde(default)]
    pub removed: Vec<String>,
    #[serde(default)]
    pub failed: Vec<FailedUpstream>,
    /// The protections that it has removed.
    #[serde(default)]
    pub weakened: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FailedUpstream {
    pub name: String,
    pub error: String,
}

/// The reload route of the gateway at `base`, or else at `REEFLEX_MCP_HOST` and `REEFLEX_MCP_PORT`.
pub(crate) fn reload_url(base: Option<&str>) -> Result<Url> {
    let base = match base {
        Some(base) => base.to_owned(),
        None => {
            let Address { host, port } = Address::resolve(None, None)?;
            match host.as_str() {
                "0.0.0.0" => format!("http://127.0.0.1:{port}"),
                "::" => format!("http://[::1]:{port}"),
                _ if host.contains(':') && !host.starts_with('[') => format!("http://[{host}]:{port}"),
                _ => format!("http://{host}:{port}"),
            }
        }
    };
    let mut url = http_url(&base).map_err(|error| error.within("the gateway's URL"))?;
    let root = url.path().trim_end_matches('/').trim_end_matches("/admin/reload").trim_end_matches("/mcp");
    url.set_path(&format!("{root}/admin/reload"));
    Ok(url)
}

/// Gives `None` if the address `is_a_guess` and nothing listens there, which is usual and no failure.
pub(crate) async fn reload(url: &Url, is_a_guess: bool) -> Result<Option<ReloadAnswer>> {
    let place = url.origin().ascii_serialization();
    let client = http_client::builder_for(url).connect_timeout(CONNECT_TIMEOUT).timeout(RELOAD_TIMEOUT).build();
    let mut request = client.context("cannot set up the connection")?.post(url.clone()).json(&serde_json::json!({}));
    if let Some(token) = Secret::from_env("REEFLEX_MCP_ADMIN_TOKEN") {
        request = request.bearer_auth(token.expose());
    }
    let sent = request.send().await;
    if is_a_guess && sent.as_ref().is_err_and(|cause| cause.is_connect()) {
        return Ok(None);
    }
    let response = sent.map_err(|cause| {
        Error::new(format!("no gateway answered at {place} ({})", http_client::describe(cause)))
            .with_hint("the change applies when a gateway starts; name one that runs elsewhere with --gateway-url")
    })?;
    let status = response.status();
    let body = http_client::read_body(response, limits::MESSAGE_BYTES).await.map_err(Error::new)?;
    if status.is_success() {
        let reloaded = serde_json::from_slice(&body).map(Some);
        return reloaded.context(format_args!("{place} does not answer as a gateway does"));
    }
    let said: Value = serde_json::from_slice(&body).unwrap_or_default();
    let detail = said["detail"].as_str().or(said["error"].as_str()).unwrap_or("no reason given");
    let error = Error::new(format!(
        "{place} refused with HTTP {} ({})",
        status.as_u16(),
        crate::support::text::clip(detail, 400)
    ));
    Err(if status == 401 { error.with_hint("set REEFLEX_MCP_ADMIN_TOKEN to the gateway's own") } else { error })
}

/// Any other program may hold that port, so a page that is not JSON does not count.
pub(crate) async fn core_answers_at(base: &str) -> bool {
    let ask = async {
        let url = http_url(base).ok()?.join("healthz").ok()?;
        let response =
            http_client::builder_for(&url).timeout(CONNECT_TIMEOUT).build().ok()?.get(url).send().await.ok()?;
        let body = http_client::read_body(response.error_for_status().ok()?, 1 << 20).await.ok()?;
        serde_json::from_slice::<Value>(&body).ok()
    };
    ask.await.is_some_and(|answer| answer.is_object())
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn answers_when_serving(body: &'static str) -> bool {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let routes = axum::Router::new().route("/healthz", axum::routing::get(move || async move { body }));
        tokio::spawn(async { axum::serve(listener, routes).await });
        core_answers_at(&base).await
    }

    #[tokio::test]
    async fn only_a_core_counts_as_an_answer() {
        assert!(answers_when_serving(r#"{"status":"ok"}"#).await);
        assert!(!answers_when_serving("<html>a development server</html>").await);

        let bound_but_closed = tokio::net::TcpSocket::new_v4().unwrap();
        bound_but_closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        assert!(!core_answers_at(&format!("http://{}", bound_but_closed.local_addr().unwrap())).await);
    }
}
