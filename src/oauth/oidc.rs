//! Learns who a person is from an OpenID provider: the code flow with PKCE, and a verified ID token.

use std::time::Duration;

use tokio::sync::{OnceCell, Semaphore};
use url::Url;

use super::claims::Claims;
use super::code_flow::{RedirectQuery, challenge_for, check_pkce, code_in, redeem_code};
use super::discovery::IssuerMetadata;
use super::http::{client_for, get_json, json_in};
use super::jwt::{JwtVerifier, VerifiedToken};
use super::token_endpoint::{ClientIdentity, Granted};
use crate::config::{JwtConfig, OidcConfig, trusted_url};
use crate::support::error::{Error, Result};
use crate::support::http_client::describe;
use crate::support::secret::Secret;

/// Anybody can make us ask the provider, which must not be flooded in our name.
const MOST_AT_ONCE: usize = 16;
const PATIENCE: Duration = Duration::from_secs(20);

/// The three random values that tie the provider's answer to one attempt.
pub(crate) struct SignInProofs {
    pub state: Secret,
    pub nonce: Secret,
    pub verifier: Secret,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prompt {
    IfNeeded,
    /// Even if the provider already knows who is at this browser.
    Always,
}

pub(crate) struct Person {
    pub name: String,
    pub groups: Vec<String>,
}

pub(crate) struct OidcClient {
    config: OidcConfig,
    secret: Secret,
    /// Found when it is first needed, so that the console can start while the provider is down.
    provider: OnceCell<Provider>,
    turns: Semaphore,
}

struct Provider {
    metadata: IssuerMetadata,
    authorization: Url,
    token: (Url, reqwest::Client),
    userinfo: Option<(Url, reqwest::Client)>,
    verifier: JwtVerifier,
}

impl OidcClient {
    pub(crate) fn new(config: OidcConfig) -> Result<Self> {
        let variable = &config.client_secret_env;
        let secret = Secret::from_env(variable).ok_or_else(|| {
            Error::new(format!("{variable} is not set, which console.oidc.client_secret_env names"))
                .with_hint("set it to the secret of the console's client at the provider")
        })?;
        Ok(Self { config, secret, provider: OnceCell::new(), turns: Semaphore::new(MOST_AT_ONCE) })
    }

    /// Fails if the provider cannot be used at present.
    pub(crate) async fn check(&self) -> Result<()> {
        self.provider().await.map(drop)
    }

    /// Where the person's browser is to go.
    pub(crate) async fn link(&self, proofs: &SignInProofs, prompt: Prompt) -> Result<Url> {
        let provider = self.provider().await?;
        let mut link = provider.authorization.clone();
        link.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &self.config.client_id)
            .append_pair("redirect_uri", self.config.redirect_uri.as_str())
            .append_pair("scope", &self.scopes(&provider.metadata).join(" "))
            .append_pair("state", proofs.state.expose())
            .append_pair("nonce", proofs.nonce.expose())
            .append_pair("code_challenge", &challenge_for(&proofs.verifier))
            .append_pair("code_challenge_method", "S256")
            .extend_pairs((prompt == Prompt::Always).then_some(("prompt", "login")));
        Ok(link)
    }

    /// `groups` is no standard scope: some providers need it, and others refuse it.
    fn scopes<'a>(&'a self, metadata: &IssuerMetadata) -> Vec<&'a str> {
        let is_offered = |scope: &&str| match &metadata.scopes_supported {
            Some(offered) => offered.iter().any(|listed| listed == scope),
            None => *scope != "groups",
        };
        let more = match &self.config.scopes {
            Some(chosen) => Vec::from_iter(chosen.iter().map(String::as_str).filter(|scope| *scope != "openid")),
            None => Vec::from_iter(["profile", "email", "groups"].into_iter().filter(is_offered)),
        };
        [vec!["openid"], more].concat()
    }

    /// `answer` is the query that the browser came back with. The caller has checked its `state`.
    pub(crate) async fn person(&self, answer: &RedirectQuery, proofs: &SignInProofs) -> Result<Person> {
        let provider = self.provider().await?;
        let code = code_in(answer, &provider.metadata).map_err(|error| match error.hint() {
            Some(_) => error.with_hint("check console.oidc.scopes"),
            None => error,
        })?;
        in_time(async {
            let _turn = self.turns.acquire().await;
            let granted = self.redeem(provider, code, proofs).await?;
            let token = self.verify(provider, &granted, proofs).await?;
            self.read_person(provider, &token, &granted.access).await
        })
        .await
    }

    async fn redeem(&self, provider: &Provider, code: &str, proofs: &SignInProofs) -> Result<Granted> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", proofs.verifier.expose()),
            ("redirect_uri", self.config.redirect_uri.as_str()),
        ];
        let method = provider.metadata.method_for_a_secret();
        let mut client =
            ClientIdentity { id: self.config.client_id.clone(), secret: Some(self.secret.clone()), method };
        let granted = redeem_code(&mut client, &provider.metadata, &provider.token, &form).await;
        granted.map_err(|cause| {
            let error = Error::new(format!("the provider gave no token: {cause}"));
            if cause.blames_the_client() {
                error.with_hint(format!("check console.oidc.client_id, and {}", self.config.client_secret_env))
            } else {
                error
            }
        })
    }

    async fn verify(&self, provider: &Provider, granted: &Granted, proofs: &SignInProofs) -> Result<VerifiedToken> {
        let refusal = |why: &str| Error::new(format!("the provider's ID token is refused: {why}"));
        let token = granted.id_token.as_ref().ok_or_else(|| Error::new("the provider sent no ID token"))?;
        let token = provider.verifier.verify(token.expose()).await.map_err(|cause| refusal(&cause.to_string()))?;
        if !token.claims.text("nonce").is_some_and(|nonce| proofs.nonce.matches(nonce)) {
            return Err(refusal("the token is from another sign-in"));
        }
        if token.claims.text("azp").is_some_and(|client| client != self.config.client_id) {
            return Err(refusal("the token was issued to another client"));
        }
        Ok(token)
    }

    /// A provider may keep claims out of the ID token, and give them only at its userinfo endpoint.
    async fn read_person(&self, provider: &Provider, token: &VerifiedToken, access: &Secret) -> Result<Person> {
        let OidcConfig { name_claim, groups_claim, .. } = &self.config;
        let is_missing = [name_claim, groups_claim].iter().any(|claim| token.claims.get(claim).is_none());
        let userinfo = match provider.userinfo.as_ref().filter(|_| is_missing) {
            Some(endpoint) => Some(userinfo(endpoint, access, &token.subject).await?),
            None => None,
        };
        let source_of = |claim: &str| {
            let has_it = |claims: &&Claims| claims.get(claim).is_some();
            [&token.claims].into_iter().chain(&userinfo).find(has_it).unwrap_or(&token.claims)
        };
        let unusable = |claim: &str, why| {
            Error::new(format!("the provider gave no usable `{claim}`: {why}"))
                .with_hint("have the provider put that claim in the console's ID tokens, and check console.oidc.scopes")
        };
        let name = source_of(name_claim).name(name_claim).map_err(|why| unusable(name_claim, why))?;
        if name_claim == "email" && source_of("email_verified").has_unverified_email() {
            return Err(Error::new(format!("the provider has not verified the address {name}")));
        }
        let groups = source_of(groups_claim).groups(groups_claim).map_err(|why| unusable(groups_claim, why))?;
        Ok(Person { name, groups })
    }

    async fn provider(&self) -> Result<&Provider> {
        in_time(self.provider.get_or_try_init(async || {
            Provider::discover(&self.config).await.map_err(|error| {
                let error = error.within(format_args!("the provider at {} cannot be used", self.config.issuer));
                error
                    .with_hint("check that it is running, and that console.oidc.issuer is the issuer that it publishes")
            })
        }))
        .await
    }
}

impl Provider {
    async fn discover(config: &OidcConfig) -> Result<Self> {
        let mut place = config.issuer.clone();
        place.set_path(&format!("{}/.well-known/openid-configuration", config.issuer.path().trim_end_matches('/')));
        let metadata: IssuerMetadata = get_json(&client_for(&place)?, &place).await.map_err(Error::new)?;
        metadata.check_issuer(&config.issuer)?;
        check_pkce(&metadata)?;
        let endpoint = |name: &str, url: Option<&String>| {
            let url = trusted_url(url.ok_or_else(|| Error::new(format!("it has no {name}")))?);
            let url = url.map_err(|error| error.within(format_args!("its {name}")))?;
            // Plain HTTP is for a provider on this machine, and one elsewhere must not send us there.
            match (config.issuer.scheme(), url.scheme()) {
                ("https", "http") => Err(Error::new(format!("its {name} does not use https"))),
                _ => Ok(url),
            }
        };
        let with_client = |url: Url| client_for(&url).map(|client| (url, client));
        let userinfo = metadata.userinfo_endpoint.as_ref().map(|url| endpoint("userinfo_endpoint", Some(url)));
        Ok(Self {
            authorization: endpoint("authorization_endpoint", metadata.authorization_endpoint.as_ref())?,
            token: with_client(endpoint("token_endpoint", Some(&metadata.token_endpoint))?)?,
            userinfo: userinfo.transpose()?.map(with_client).transpose()?,
            verifier: JwtVerifier::new(JwtConfig {
                issuer: metadata.issuer.clone(),
                audience: config.client_id.clone(),
                jwks_url: endpoint("jwks_uri", metadata.jwks_uri.as_ref())?,
                scopes: Vec::new(),
                name_claim: None,
                groups_claim: None,
            })?,
            metadata,
        })
    }
}

async fn userinfo((url, client): &(Url, reqwest::Client), access: &Secret, subject: &str) -> Result<Claims> {
    let failed = |why: String| Error::new(format!("the ID token lacks the name or groups, and userinfo failed: {why}"));
    let response =
        client.get(url.clone()).bearer_auth(access.expose()).send().await.map_err(describe).map_err(failed)?;
    let claims: Claims = json_in(response).await.map_err(failed)?;
    if claims.text("sub") == Some(subject) { Ok(claims) } else { Err(failed("it tells of another person".into())) }
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(PATIENCE, work)
        .await
        .unwrap_or_else(|_| Err(Error::new("the provider did not answer in time")))
}
