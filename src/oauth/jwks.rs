//! The issuer's public keys: cached, refreshed, and fetched no more often than is polite.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::http::{client_for, get_json};
use crate::support::error::Result;
use crate::support::spawn::spawn;

/// How long a key that the issuer has withdrawn may still be believed.
const FRESH_FOR: Duration = Duration::from_secs(60);
/// How long the last keys serve while the issuer is down.
const USABLE_FOR: Duration = Duration::from_secs(60 * 60);
/// After a burst, tokens can cause one fetch in each interval.
const FETCH_INTERVAL: Duration = Duration::from_secs(5);
const FETCH_BURST: u32 = 4;

pub(super) struct Key {
    id: Option<String>,
    /// The one algorithm that the issuer allows for it, if it names one.
    algorithm: Option<Algorithm>,
    pub material: DecodingKey,
}

impl Key {
    /// A set may also hold keys for encryption, shared secrets, and kinds that we do not know.
    fn for_signatures(jwk: Value) -> Option<Self> {
        let algorithm = jwk.get("alg").and_then(Value::as_str).map(str::parse).transpose().ok()?;
        let jwk: Jwk = serde_json::from_value(jwk).ok()?;
        let material = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
        (signs && material.family() != AlgorithmFamily::Hmac).then_some(Self {
            id: jwk.common.key_id,
            algorithm,
            material,
        })
    }

    pub(super) fn suits(&self, header: &Header) -> bool {
        self.material.family() == header.alg.family()
            && self.algorithm.is_none_or(|algorithm| algorithm == header.alg)
            && (header.kid.is_none() || self.id.is_none() || header.kid == self.id)
    }
}

pub(super) struct KeyCache {
    url: Url,
    client: reqwest::Client,
    state: Mutex<State>,
    /// Held for the length of a fetch. Each fetch moves the instant one interval into the future.
    booked_until: Arc<tokio::sync::Mutex<Instant>>,
}

#[derive(Default)]
struct State {
    keys: Option<(Arc<[Key]>, Instant)>,
    /// Why the last fetch failed, if it did.
    failure: Option<String>,
}

impl KeyCache {
    pub(super) fn new(url: Url) -> Result<Arc<Self>> {
        let booked_until = Arc::new(tokio::sync::Mutex::new(Instant::now()));
        Ok(Arc::new(Self { client: client_for(&url)?, url, state: Mutex::default(), booked_until }))
    }

    pub(super) async fn current(self: &Arc<Self>) -> Result<Arc<[Key]>, String> {
        if let Some(keys) = self.younger_than(FRESH_FOR) {
            return Ok(keys);
        }
        let issuer_is_down = self.state.lock().failure.is_some();
        if let Some(keys) = self.younger_than(USABLE_FOR).filter(|_| issuer_is_down) {
            // Callers need not sit through one time-out after another.
            self.start_fetch(FETCH_BURST);
            return Ok(keys);
        }
        self.refreshed(FETCH_BURST).await
    }

    /// The keys after a new fetch, for a token that none of `known` has signed.
    pub(super) async fn refreshed_for(self: &Arc<Self>, header: &Header, known: &[Key]) -> Result<Arc<[Key]>, String> {
        // Under a known id it is most likely forged, and must not use up the fetches that a rotation needs.
        let is_known = header.kid.is_some() && known.iter().any(|key| key.id == header.kid);
        self.refreshed(if is_known { FETCH_BURST / 2 } else { FETCH_BURST }).await
    }

    /// The keys after a new fetch, or the known ones if there have been too many fetches.
    async fn refreshed(self: &Arc<Self>, burst: u32) -> Result<Arc<[Key]>, String> {
        self.start_fetch(burst);
        drop(self.booked_until.lock().await);
        self.younger_than(USABLE_FOR).ok_or_else(|| self.state.lock().failure.clone().unwrap_or_default())
    }

    fn younger_than(&self, age: Duration) -> Option<Arc<[Key]>> {
        self.state.lock().keys.as_ref().filter(|(_, fetched)| fetched.elapsed() < age).map(|(keys, _)| keys.clone())
    }

    /// In a task of its own, so that a caller who hangs up cannot waste the fetch.
    fn start_fetch(self: &Arc<Self>, burst: u32) {
        let Ok(mut booked_until) = self.booked_until.clone().try_lock_owned() else { return };
        let now = Instant::now();
        if *booked_until > now + FETCH_INTERVAL * (burst - 1) {
            return;
        }
        *booked_until = now.max(*booked_until) + FETCH_INTERVAL;
        let cache = self.clone();
        spawn(async move {
            cache.fetch().await;
            drop(booked_until);
        });
    }

    async fn fetch(&self) {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Value>,
        }

        match get_json(&self.client, &self.url).await {
            Ok(KeySet { keys }) => {
                let keys = keys.into_iter().filter_map(Key::for_signatures).collect();
                *self.state.lock() = State { keys: Some((keys, Instant::now())), failure: None };
            }
            Err(cause) => {
                let failure = format!(
                    "cannot fetch the keys at the jwks_url on {}: {cause}",
                    self.url.host_str().unwrap_or_default()
                );
                tracing::warn!("{failure}");
                self.state.lock().failure = Some(failure);
            }
        }
    }
}
