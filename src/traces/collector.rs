//! Posts batches of spans for the SDK, with the gateway's own TLS and proxy settings, and logs when that fails.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use http::{Request, Response};
use opentelemetry_http::{HttpClient, HttpError};
use tokio::runtime::{Builder, Runtime};

use super::settings::ExportSettings;
use crate::support::http_client::{builder_for, describe};

pub(super) struct CollectorClient {
    settings: ExportSettings,
    /// Made on the SDK's thread, which has no runtime, so that the thread that serves calls does none of this work.
    connector: OnceLock<Result<(Runtime, reqwest::Client), String>>,
    is_failing: AtomicBool,
}

impl CollectorClient {
    pub(super) fn new(settings: ExportSettings) -> Self {
        Self { settings, connector: OnceLock::new(), is_failing: AtomicBool::new(false) }
    }

    fn post(&self, request: Request<Bytes>) -> Result<Response<Bytes>, String> {
        let ExportSettings { endpoint, timeout } = &self.settings;
        let connector = self.connector.get_or_init(|| {
            let runtime = Builder::new_current_thread().enable_all().build().map_err(|cause| cause.to_string())?;
            // The runtime sleeps between batches, so it would not notice that a kept connection had closed.
            let client = builder_for(endpoint).timeout(*timeout).pool_max_idle_per_host(0).build().map_err(describe)?;
            Ok((runtime, client))
        });
        let ((runtime, client), (head, body)) = (connector.as_ref()?, request.into_parts());
        runtime.block_on(async {
            let answer =
                client.post(endpoint.clone()).headers(head.headers).body(body).send().await.map_err(describe)?;
            let mut response = Response::new(Bytes::new());
            (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
            Ok(response)
        })
    }
}

#[async_trait]
impl HttpClient for CollectorClient {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let posted = self.post(request);
        let problem = match &posted {
            Ok(response) if response.status().is_success() => None,
            Ok(response) => Some(format!("it answered {}", response.status())),
            Err(cause) => Some(cause.clone()),
        };
        match (self.is_failing.swap(problem.is_some(), Ordering::Relaxed), problem) {
            (false, Some(problem)) => tracing::warn!("cannot send traces to the collector: {problem}"),
            (true, None) => tracing::info!("the collector takes traces again"),
            _ => {}
        }
        Ok(posted?)
    }
}

impl std::fmt::Debug for CollectorClient {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("CollectorClient")
    }
}
