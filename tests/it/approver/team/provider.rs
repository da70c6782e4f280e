//! An OpenID provider whose ID tokens are signed here by hand, so that any part of one can be wrong.

use std::collections::HashMap;
use std::sync::Arc;

use aws_lc_rs::signature::KeyPair;
use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use crate::service::issuer::key_pair;
use crate::service::web::{Server, serve};

pub const CLIENT_SECRET: &str = "the-clients-secret";

pub struct Provider {
    pub server: Server,
    pub state: Arc<Mutex<Known>>,
}

#[derive(Default)]
pub struct Known {
    pub metadata: Value,
    pub userinfo: Value,
    /// The PKCE challenge and the ID token of each code that is not yet used.
    codes: HashMap<String, (String, String)>,
    issued: usize,
}

type Shared = State<Arc<Mutex<Known>>>;

impl Provider {
    pub async fn start() -> Self {
        let state = Arc::<Mutex<Known>>::default();
        let key = json!({"kty": "OKP", "crv": "Ed25519", "x": BASE64.encode(key_pair(1).public_key())});
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(async |known: Shared| Json(known.lock().metadata.clone())))
            .route("/keys", get(async move || Json(json!({"keys": [key]}))))
            .route("/userinfo", get(async |known: Shared| Json(known.lock().userinfo.clone())))
            .route("/token", post(token));
        let server = serve(router.with_state(state.clone())).await;
        let at = |path| format!("{}/{path}", server.url);
        state.lock().userinfo = json!({"sub": "00u1"});
        state.lock().metadata = json!({
            "issuer": server.url,
            "authorization_endpoint": at("authorize"),
            "token_endpoint": at("token"),
            "userinfo_endpoint": at("userinfo"),
            "jwks_uri": at("keys"),
            "code_challenge_methods_supported": ["S256"],
        });
        Self { server, state }
    }

    /// The query that a browser comes back with from `link`. By default the person is the approver `ada`.
    ///
    /// In `changes` to the claims, a null takes one away, and `key` chooses another key to sign with.
    pub fn answer(&self, link: &Url, changes: &Value) -> String {
        let asked: HashMap<_, _> = link.query_pairs().into_owned().collect();
        let mut claims = json!({"iss": self.server.url, "aud": asked["client_id"], "sub": "00u1", "exp": 1_u64 << 32,
            "nonce": asked["nonce"], "email": "ada@team.example", "groups": ["staff", "on-call"]});
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let signed = format!("{}.{}", BASE64.encode(r#"{"alg":"EdDSA"}"#), BASE64.encode(claims.to_string()));
        let signature = key_pair(changes["key"].as_u64().unwrap_or(1) as u8).sign(signed.as_bytes());
        let mut known = self.state.lock();
        known.issued += 1;
        let code = format!("code-{}", known.issued);
        let token = format!("{signed}.{}", BASE64.encode(signature));
        known.codes.insert(code.clone(), (asked["code_challenge"].clone(), token));
        format!("code={code}&state={}", asked["state"])
    }
}

async fn token(known: Shared, headers: HeaderMap, body: String) -> (StatusCode, Json<Value>) {
    let form: HashMap<_, _> = url::form_urlencoded::parse(body.as_bytes()).into_owned().collect();
    if headers["authorization"] != format!("Basic {}", BASE64_STANDARD.encode(format!("console:{CLIENT_SECRET}"))) {
        return (StatusCode::UNAUTHORIZED, Json(json!({"error": "invalid_client"})));
    }
    match known.lock().codes.remove(&form["code"]) {
        Some((challenge, token)) if challenge == BASE64.encode(Sha256::digest(&form["code_verifier"])) => {
            (StatusCode::OK, Json(json!({"access_token": "access", "token_type": "Bearer", "id_token": token})))
        }
        _ => (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))),
    }
}
