//! What happens to keys and tokens as minutes pass, which tests of the binary cannot wait for.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use parking_lot::Mutex;
use serde_json::json;
use url::Url;

use super::client_credentials::ClientCredentials;
use super::jwks::KeyCache;
use crate::config::OAuthSection;

#[derive(Default)]
struct Issuer {
    is_down: bool,
    has_key: bool,
    requests: usize,
}

/// Answers every path with metadata, keys and a token at once.
async fn start() -> (Url, Arc<Mutex<Issuer>>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url: Url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let issuer = Arc::new(Mutex::new(Issuer { has_key: true, ..Issuer::default() }));
    let (address, state) = (url.to_string(), issuer.clone());
    let app = axum::Router::new().fallback(async move || {
        let mut state = state.lock();
        state.requests += 1;
        let keys = Vec::from_iter(state.has_key.then(|| json!({"kty": "OKP", "crv": "Ed25519", "x": "A".repeat(43)})));
        let token = state.requests.to_string();
        let body = json!({"issuer": address, "token_endpoint": address, "keys": keys, "access_token": token, "expires_in": "600"});
        (if state.is_down { StatusCode::BAD_GATEWAY } else { StatusCode::OK }, axum::Json(body))
    });
    tokio::spawn(async { axum::serve(listener, app).await });
    (url, issuer)
}

/// The clock runs in between, or it would skip to the time-out of each request.
async fn pass(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

#[tokio::test]
async fn a_withdrawn_key_is_gone_after_a_minute() {
    let (url, issuer) = start().await;
    let cache = KeyCache::new(url).unwrap();
    assert_eq!(cache.current().await.unwrap().len(), 1);
    issuer.lock().has_key = false;
    assert_eq!(cache.current().await.unwrap().len(), 1);
    pass(61).await;
    assert_eq!(cache.current().await.unwrap().len(), 0);
}

#[tokio::test]
async fn keys_outlast_an_outage_of_up_to_an_hour() {
    let (url, issuer) = start().await;
    let cache = KeyCache::new(url).unwrap();
    cache.current().await.unwrap();
    issuer.lock().is_down = true;
    pass(3000).await;
    assert_eq!(cache.current().await.unwrap().len(), 1);
    pass(601).await;
    assert!(cache.current().await.is_err_and(|cause| cause.contains("502")));
    issuer.lock().is_down = false;
    assert_eq!(cache.current().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_token_is_renewed_early_and_serves_on_if_that_fails() {
    let (url, issuer) = start().await;
    // Any variable that is set will do as the secret.
    let config = OAuthSection {
        issuer: url.to_string(),
        client_id: "id".into(),
        client_secret_env: "PATH".into(),
        scopes: vec![],
        audience: None,
        resource: None,
    };
    let source = ClientCredentials::new(config, &url, super::grant::GrantType::ClientCredentials).unwrap();
    let first = source.token().await.unwrap();
    pass(500).await;
    assert_eq!(source.token().await.unwrap(), first);
    pass(45).await;
    let renewed = futures::future::try_join_all((0..8).map(|_| source.token())).await.unwrap();
    assert!(renewed.iter().all(|token| *token == renewed[0] && *token != first));
    source.forget(&first);
    assert_eq!(source.token().await.unwrap(), renewed[0]);
    assert_eq!(issuer.lock().requests, 3);

    issuer.lock().is_down = true;
    pass(545).await;
    assert_eq!(source.token().await.unwrap(), renewed[0]);
    pass(60).await;
    assert!(source.token().await.is_err_and(|error| error.to_string().contains("502")));
}
