//! Takes the issuer's answer, which the browser brings to a port on loopback, or a person pastes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use axum::Router;
use http::{StatusCode, Uri};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;
use url::{Host, Url, form_urlencoded};

use crate::oauth::code_flow::RedirectQuery;
use crate::support::error::{Context, Result};
use crate::support::secret::{Secret, random_hex};

const USUAL_REDIRECT: &str = "http://127.0.0.1/callback";
/// How long the browser gets to take its page.
const PAGE_PATIENCE: Duration = Duration::from_secs(1);
const NOT_OURS: &str = "That is not the answer to this sign-in: its `state` differs.";

pub(super) struct Callback {
    pub redirect_uri: String,
    pub state: Secret,
    answers: mpsc::Receiver<RedirectQuery>,
    servers: TaskTracker,
    serving: DropGuard,
}

impl Callback {
    /// A redirect URI with no port gets a free one.
    pub(super) async fn listen(configured: Option<&str>) -> Result<Self> {
        let written = configured.unwrap_or(USUAL_REDIRECT);
        let mut url = Url::parse(written).context("auth.login.redirect_uri")?;
        let address = match url.host() {
            Some(Host::Ipv4(address)) => IpAddr::V4(address),
            Some(Host::Ipv6(address)) => IpAddr::V6(address),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let attempt = format!("cannot listen at {written}");
        let listener = TcpListener::bind((address, url.port().unwrap_or(0))).await.context(&attempt);
        let listener = listener.map_err(|error| error.with_hint("end the program that uses that port"))?;
        let port = listener.local_addr().context(&attempt)?.port();
        // A browser may take `localhost` for either family.
        let twin = match url.domain() {
            Some(_) => TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await.ok(),
            None => None,
        };
        // Issuers compare the text, so one that is complete stays as it was written.
        let redirect_uri = match url.port() {
            Some(_) => written.to_owned(),
            None => url.set_port(Some(port)).map_or_else(|()| written.to_owned(), |()| url.to_string()),
        };

        let (state, (sender, answers)) = (Secret::new(random_hex()), mpsc::channel(1));
        let (servers, stop) = (TaskTracker::new(), CancellationToken::new());
        let router = router(url.path().to_owned(), state.clone(), sender);
        for listener in std::iter::once(listener).chain(twin) {
            let server = axum::serve(listener, router.clone()).with_graceful_shutdown(stop.clone().cancelled_owned());
            servers.spawn(server.into_future());
        }
        servers.close();
        Ok(Self { redirect_uri, state, answers, servers, serving: stop.drop_guard() })
    }

    /// Whatever lacks our `state` is passed over, so that no other page can end the sign-in.
    pub(super) async fn answer(mut self, mut pasted: mpsc::Receiver<String>) -> RedirectQuery {
        let answer = loop {
            tokio::select! {
                Some(answer) = self.answers.recv() => break answer,
                Some(line) = pasted.recv() => {
                    let url = Url::parse(line.trim()).ok();
                    match url.as_ref().and_then(Url::query).map(|query| answer_in(query, &self.state)) {
                        Some(Some(answer)) => break answer,
                        Some(None) => tracing::warn!("{NOT_OURS}"),
                        None => tracing::warn!("Paste the whole address, which starts with {}", self.redirect_uri),
                    }
                }
                else => std::future::pending().await,
            }
        };
        drop(self.serving);
        let _ = tokio::time::timeout(PAGE_PATIENCE, self.servers.wait()).await;
        answer
    }
}

/// Its pages are plain text, and repeat nothing of the request.
fn router(path: String, state: Secret, answers: mpsc::Sender<RedirectQuery>) -> Router {
    Router::new().fallback(async move |uri: Uri| {
        if uri.path() != path {
            return (StatusCode::NOT_FOUND, "There is nothing here.");
        }
        let Some(answer) = answer_in(uri.query().unwrap_or_default(), &state) else {
            tracing::warn!("{NOT_OURS}");
            return (StatusCode::BAD_REQUEST, NOT_OURS);
        };
        let _ = answers.try_send(answer);
        (StatusCode::OK, "reeflex-mcp has the answer. Close this page, and see the terminal for the result.")
    })
}

fn answer_in(query: &str, state: &Secret) -> Option<RedirectQuery> {
    let answer: RedirectQuery = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    answer.get("state").is_some_and(|given| state.matches(given)).then_some(answer)
}
