//! Carries requests to a remote core.

use std::time::Duration;

use http::header::{ACCEPT, HeaderValue, USER_AGENT};
use hyper_util::client::legacy::Client as PlainClient;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use reqwest::{Body, Method, RequestBuilder};
use url::Url;

use crate::support::error::{Context, Result, with_causes};
use crate::support::http_client::{self, describe};

/// Shorter than servers' usual keep-alive, so that we do not race their close.
const IDLE_FOR: Duration = Duration::from_secs(2);

pub(super) struct Link {
    client: reqwest::Client,
    /// For plain HTTP on loopback. That needs no TLS, proxy or redirect, and reqwest's layers for them cost CPU.
    plain: Option<PlainClient<HttpConnector, Body>>,
}

impl Link {
    pub(super) fn to(core: &Url, verify_tls: bool) -> Result<Self> {
        let client = http_client::builder_for(core)
            .tls_danger_accept_invalid_certs(!verify_tls)
            .pool_idle_timeout(IDLE_FOR)
            .build()
            .context("cannot set up the connection to reeflex-core")?;
        let plain = http_client::is_plain_loopback(core).then(|| {
            let mut connector = HttpConnector::new();
            connector.set_nodelay(true);
            PlainClient::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE_FOR)
                .build(connector)
        });
        Ok(Self { client, plain })
    }

    pub(super) fn request(&self, method: Method, url: Url) -> RequestBuilder {
        self.client.request(method, url)
    }

    pub(super) async fn send(&self, request: RequestBuilder) -> Result<http::Response<Body>, String> {
        let Some(plain) = &self.plain else { return request.send().await.map(Into::into).map_err(describe) };
        let mut request = request.build().and_then(http::Request::try_from).map_err(describe)?;
        request.headers_mut().insert(USER_AGENT, HeaderValue::from_static(http_client::USER_AGENT));
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static("*/*"));
        let response = plain.request(request).await.map_err(|cause| with_causes(&cause))?;
        Ok(response.map(Body::wrap))
    }
}
