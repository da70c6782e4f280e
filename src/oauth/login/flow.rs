//! One sign-in: the authorization code grant with PKCE, from discovery to stored tokens.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::Timestamp;
use tokio::sync::mpsc;
use url::Url;

use super::account::Account;
use super::callback::Callback;
use super::challenge::scopes_in;
use super::issuer;
use super::reach::Reach;
use super::record::{Record, SignInTerms, StoredSecret, Tokens};
use super::registration::register;
use super::resource::ResourceMetadata;
use crate::oauth::code_flow::{challenge_for, check_pkce, code_in, redeem_code};
use crate::oauth::discovery::IssuerMetadata;
use crate::oauth::token_endpoint::{AuthMethod, ClientIdentity, resource_indicator};
use crate::support::error::{Error, Result};
use crate::support::masking::excerpt;
use crate::support::secret::{Secret, random_hex};

const OFFLINE_ACCESS: &str = "offline_access";

/// A sign-in that waits for a person to open its link.
pub(crate) struct Authorization<'a> {
    pub link: Url,
    callback: Callback,
    exchange: CodeExchange<'a>,
}

/// All that is fixed before the browser opens, and that the answer is checked against.
struct CodeExchange<'a> {
    account: &'a Account,
    issuer: IssuerMetadata,
    token_endpoint: (Url, reqwest::Client),
    client: ClientIdentity,
    verifier: Secret,
    redirect_uri: String,
    grant: SignInTerms,
}

impl<'a> Authorization<'a> {
    /// `None` if the server has not asked for a sign-in, and publishes no way to make one.
    pub(crate) async fn begin(account: &'a Account) -> Result<Option<Self>> {
        let (record, config) = (account.file.read().await?, &account.config);
        let (secret, mut reach) = (account.configured_secret()?, Reach::of(&account.server).await?);
        let named = record.challenge.as_ref().and_then(|challenge| challenge.resource_metadata.as_deref());
        let published = ResourceMetadata::find(&account.server, named, &reach).await?;
        if let Some(pinned) = &config.issuer {
            reach.include(pinned).await;
        }
        let Some(issuer) = find_issuer(account, &record, published.as_ref(), &reach).await? else { return Ok(None) };
        check_pkce(&issuer)?;

        let approve = async |name: &str, url: Option<&String>| {
            let url = url.ok_or_else(|| Error::new(format!("its issuer has no {name}")))?;
            reach.approve(url).await.map_err(|error| error.within(format_args!("its issuer's {name}")))
        };
        let (mut link, _) = approve("authorization_endpoint", issuer.authorization_endpoint.as_ref()).await?;
        let token_endpoint = approve("token_endpoint", Some(&issuer.token_endpoint)).await?;
        let revocation_endpoint = approve("revocation_endpoint", issuer.revocation_endpoint.as_ref()).await.ok();

        let scopes = scopes_to_ask(account, &record, published.as_ref(), &issuer);
        let callback = Callback::listen(config.redirect_uri.as_deref()).await?;
        let redirect_uri = callback.redirect_uri.clone();
        let client = match given_client(account, secret, &record, &issuer)? {
            Some(client) => client,
            None => register(&issuer, &redirect_uri, &scopes, &reach).await.map_err(|error| {
                error.within("cannot register with its issuer").with_hint(
                    "register a client there and set auth.login.client_id, or use a token with auth.token_env",
                )
            })?,
        };
        let resource = published.map_or_else(|| resource_indicator(&account.server), |published| published.resource);
        let verifier = Secret::new(URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()));

        link.set_fragment(None);
        link.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &client.id)
            .append_pair("redirect_uri", &redirect_uri)
            .append_pair("state", callback.state.expose())
            .append_pair("code_challenge", &challenge_for(&verifier))
            .append_pair("code_challenge_method", "S256")
            .append_pair("resource", &resource)
            .extend_pairs((!scopes.is_empty()).then(|| ("scope", scopes.join(" "))))
            // OpenID Connect ignores that scope without this.
            .extend_pairs(scopes.iter().any(|scope| scope == OFFLINE_ACCESS).then_some(("prompt", "consent")));
        let grant = SignInTerms {
            issuer: issuer.issuer.clone(),
            resource,
            token_endpoint: token_endpoint.0.to_string(),
            revocation_endpoint: revocation_endpoint.map(|(url, _)| url.into()),
            client_id: client.id.clone(),
            client_secret: client.secret.clone().filter(|_| config.client_secret_env.is_none()).map(StoredSecret),
            auth_method: client.method,
            scopes,
        };
        let exchange = CodeExchange { account, issuer, token_endpoint, client, verifier, redirect_uri, grant };
        Ok(Some(Self { link, callback, exchange }))
    }

    pub(crate) fn issuer(&self) -> &str {
        &self.exchange.grant.issuer
    }

    pub(crate) fn scopes(&self) -> &[String] {
        &self.exchange.grant.scopes
    }

    /// Waits for the browser, or for its last address among the `pasted` lines, and stores the tokens.
    pub(crate) async fn finish(self, pasted: mpsc::Receiver<String>) -> Result<()> {
        let answer = self.callback.answer(pasted).await;
        let code = code_in(&answer, &self.exchange.issuer)?;
        self.exchange.redeem(code).await
    }
}

impl CodeExchange<'_> {
    async fn redeem(mut self, code: &str) -> Result<()> {
        let asked_at = Timestamp::now();
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", self.verifier.expose()),
            ("redirect_uri", &self.redirect_uri),
            ("resource", &self.grant.resource),
        ];
        let granted = redeem_code(&mut self.client, &self.issuer, &self.token_endpoint, &form).await;
        let tokens = Some(Tokens::new(random_hex(), granted?, asked_at));
        let grant = Some(SignInTerms { auth_method: self.client.method, ..self.grant });
        let lock = self.account.file.lock().await?;
        lock.write(Record { grant, tokens, need: None, ..self.account.file.read().await? }).await
    }
}

async fn find_issuer(
    account: &Account,
    record: &Record,
    published: Option<&ResourceMetadata>,
    reach: &Reach,
) -> Result<Option<IssuerMetadata>> {
    let listed = published.and_then(|published| published.authorization_servers.as_deref()).unwrap_or_default();
    let used_before = listed.iter().find(|issuer| record.grant.as_ref().is_some_and(|grant| grant.issuer == **issuer));
    match account.config.issuer.as_ref().map(Url::as_str).or(used_before.or(listed.first()).map(String::as_str)) {
        Some(named) => match issuer::published_by(named, reach).await? {
            None => Err(Error::new(format!("its issuer {} publishes no metadata", excerpt(named, 200)))),
            found => Ok(found),
        },
        None => {
            let own = issuer::published_by(&account.server.origin().ascii_serialization(), reach).await?;
            Ok(own.or_else(|| record.challenge.as_ref().map(|_| issuer::assumed_at(&account.server))))
        }
    }
}

fn scopes_to_ask(
    account: &Account,
    record: &Record,
    published: Option<&ResourceMetadata>,
    issuer: &IssuerMetadata,
) -> Vec<String> {
    let earlier = record.grant.iter().filter(|grant| grant.issuer == issuer.issuer).flat_map(|grant| &grant.scopes);
    let challenged = record.challenge.as_ref().map(|challenge| &challenge.scopes).filter(|scopes| !scopes.is_empty());
    let suggested = challenged.or_else(|| published?.scopes_supported.as_ref()).into_iter().flatten();
    let mut scopes = match account.config.scopes.as_slice() {
        [] => scopes_in(earlier.chain(suggested).chain(&record.more_scopes)),
        configured => scopes_in(configured.iter().chain(&record.more_scopes)),
    };
    // Asked for alone, it would take the place of the issuer's default scopes.
    let is_offered = issuer.scopes_supported.iter().flatten().any(|scope| scope == OFFLINE_ACCESS);
    if is_offered && !scopes.is_empty() && !scopes.iter().any(|scope| scope == OFFLINE_ACCESS) {
        scopes.push(OFFLINE_ACCESS.into());
    }
    scopes
}

/// The client that the config names, unless we must register one.
fn given_client(
    account: &Account,
    secret: Option<Secret>,
    record: &Record,
    issuer: &IssuerMetadata,
) -> Result<Option<ClientIdentity>> {
    let Some(id) = account.client_id.clone() else { return Ok(None) };
    let is_document = secret.is_none() && id.starts_with("https://");
    if is_document {
        if issuer.client_id_metadata_document_supported != Some(true) && issuer.registration_endpoint.is_some() {
            return Ok(None);
        }
    } else if let Some(earlier) = record.grant.as_ref().filter(|grant| grant.issuer != issuer.issuer) {
        let (earlier, now) = (excerpt(&earlier.issuer, 200), excerpt(&issuer.issuer, 200));
        return Err(Error::new(format!("its client_id belongs to the issuer {earlier}, and it now names {now}"))
            .with_hint("if the client is registered there too, name that issuer in auth.login.issuer"));
    }
    let method = if secret.is_some() { issuer.method_for_a_secret() } else { AuthMethod::Public };
    Ok(Some(ClientIdentity { id, secret, method }))
}
