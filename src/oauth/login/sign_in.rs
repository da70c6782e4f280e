//! A gateway's use of a stored sign-in. It renews the tokens, and never starts a sign-in itself.
//!
//! Several gateways share one record, and an issuer may end the whole sign-in if a refresh token is used twice. So a
//! renewal takes the file's lock, and reads the record again, before it asks.

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, timeout};

use super::account::Account;
use super::challenge::Challenge;
use super::reach;
use super::record::{LoginReason, Record};
use super::store::Lock;
use crate::support::error::{Context, Error, Result};
use crate::support::secret::Secret;
use crate::support::spawn::spawn;

/// `login` and `logout` tell the gateways that they find. Any other sees the change at a request this much later.
const REREAD_AFTER: Duration = Duration::from_secs(5);
/// While a token is still good, a renewal that failed is not tried again sooner.
const RETRY_AFTER: Duration = Duration::from_secs(10);
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct SignIn {
    account: Account,
    known: Mutex<Known>,
    /// Held for the length of a renewal, so that concurrent callers share it. Then it has when that ended, and how.
    renewal: Mutex<Option<(Instant, Result<()>)>>,
    /// The `sign_in_id` of the tokens in use.
    id: watch::Sender<Option<String>>,
    last_advice: parking_lot::Mutex<Option<String>>,
}

#[derive(Default)]
struct Known {
    record: Record,
    read_at: Option<Instant>,
    failed_at: Option<Instant>,
}

impl SignIn {
    pub(in crate::oauth) fn new(account: Account) -> Arc<Self> {
        let (known, renewal, id, last_advice) = Default::default();
        Arc::new(Self { account, known, renewal, id, last_advice })
    }

    pub(in crate::oauth) async fn token(self: &Arc<Self>) -> Result<Option<Secret>> {
        let mut known = self.known.lock().await;
        if known.read_at.is_none_or(|time| time.elapsed() > REREAD_AFTER) {
            self.read_into(&mut known).await?;
        }
        let Some(tokens) = &known.record.tokens else { return Ok(None) };
        let (token, has_expired) = (tokens.access.0.clone(), tokens.has_expired());
        let has_just_failed = known.failed_at.is_some_and(|time| time.elapsed() < RETRY_AFTER);
        if !tokens.is_due() || has_just_failed && !has_expired {
            return Ok(Some(token));
        }
        drop(known);
        match self.renew(&token).await {
            Err(error) if has_expired => return Err(error),
            Err(error) => tracing::warn!("upstream '{}': {error}; using the last token", self.account.config.upstream),
            Ok(()) => {}
        }
        Ok(self.token_at_hand().await)
    }

    pub(in crate::oauth) async fn token_at_hand(&self) -> Option<Secret> {
        self.known.lock().await.record.access_token().cloned()
    }

    pub(in crate::oauth) async fn replacement(self: &Arc<Self>, refused: &Secret) -> Result<Option<Secret>> {
        self.renew(refused).await?;
        Ok(self.token_at_hand().await.filter(|token| token != refused))
    }

    /// In a task of its own, since a caller that gave up half way would lose the new refresh token.
    async fn renew(self: &Arc<Self>, stale: &Secret) -> Result<()> {
        let (this, stale, asked_at) = (self.clone(), stale.clone(), Instant::now());
        let renewal = spawn(async move {
            let mut last = this.renewal.lock().await;
            if let Some((_, shared)) = last.as_ref().filter(|(ended_at, _)| *ended_at > asked_at) {
                return shared.clone();
            }
            let outcome = this.renew_alone(&stale).await.map_err(|error| error.within("cannot renew its sign-in"));
            this.known.lock().await.failed_at = outcome.is_err().then(Instant::now);
            last.insert((Instant::now(), outcome)).1.clone()
        });
        renewal.await.context("the renewal of its sign-in was cut short")?
    }

    async fn renew_alone(&self, stale: &Secret) -> Result<()> {
        let lock = self.account.file.lock().await?;
        let mut record = self.read().await?;
        let (Some(grant), Some(tokens)) = (&record.grant, &record.tokens) else { return Ok(()) };
        let is_wanted = tokens.access.0 == *stale || tokens.has_expired();
        let Some(refresh) = tokens.refresh.as_ref().filter(|_| is_wanted) else { return Ok(()) };
        let (identity, (url, client)) =
            (self.account.identity_in(grant)?, reach::return_to(&grant.token_endpoint).await?);
        let form =
            [("grant_type", "refresh_token"), ("refresh_token", refresh.0.expose()), ("resource", &grant.resource)];
        let asked_at = Timestamp::now();
        match (identity.request_token(&client, &url, &form).await, &self.account.config.client_secret_env) {
            (Ok(granted), _) => record.tokens = Some(tokens.renewed(granted, asked_at)),
            // One gateway's wrong secret must not sign the others out.
            (Err(error), Some(name)) if error.blames_the_client() => {
                return Err(Error::new(format!("{error}; check the secret in {name}")));
            }
            (Err(error), _) if error.is_final() => {
                tracing::warn!("the sign-in to upstream '{}' has ended: {error}", self.account.config.upstream);
                (record.tokens, record.need) = (None, Some(LoginReason::SignIn));
            }
            (Err(error), _) => return Err(error.into()),
        }
        self.keep(lock, record).await;
        Ok(())
    }

    async fn read(&self) -> Result<Record> {
        let mut known = self.known.lock().await;
        self.read_into(&mut known).await?;
        Ok(known.record.clone())
    }

    async fn read_into(&self, known: &mut Known) -> Result<()> {
        let mut record = self.account.file.read().await?;
        // Ours are the later only if we could not write them.
        if let (Some(stored), Some(ours)) = (&mut record.tokens, &known.record.tokens)
            && stored.sign_in_id == ours.sign_in_id
            && stored.renewals < ours.renewals
        {
            stored.clone_from(ours);
        }
        self.adopt(known, record);
        Ok(())
    }

    fn adopt(&self, known: &mut Known, record: Record) {
        self.id.send_replace(record.tokens.as_ref().map(|tokens| tokens.sign_in_id.clone()));
        (known.record, known.read_at) = (record, Some(Instant::now()));
    }

    async fn keep(&self, lock: Lock, record: Record) {
        let mut known = self.known.lock().await;
        if let Err(error) = lock.write(record.clone()).await {
            tracing::warn!("upstream '{}': {error}", self.account.config.upstream);
        }
        self.adopt(&mut known, record);
    }

    /// It takes the lock only if there is something to write.
    async fn amend(&self, change: impl Fn(&mut Record)) {
        let changed = async || {
            let before = self.read().await?;
            let mut record = before.clone();
            change(&mut record);
            Ok::<_, Error>((record != before).then_some(record))
        };
        let amended = async {
            if changed().await?.is_some() {
                let lock = self.account.file.lock().await?;
                if let Some(record) = changed().await? {
                    self.keep(lock, record).await;
                }
            }
            Ok::<_, Error>(())
        };
        if let Err(error) = amended.await {
            tracing::warn!("upstream '{}': {error}", self.account.config.upstream);
        }
    }

    /// If signing in could mend this refusal of the token `sent`, notes it for the next `login` and says what to do.
    pub(crate) async fn advice_on(
        &self,
        status: StatusCode,
        headers: &HeaderMap,
        sent: Option<&Secret>,
    ) -> Option<String> {
        let mut challenge = Challenge::read(status, headers)?;
        challenge.scopes.retain(|scope| sent.is_none_or(|token| !scope.contains(token.expose())));
        let (need, problem) = match (status, sent) {
            (_, None) => (LoginReason::SignIn, "it needs a sign-in"),
            (StatusCode::FORBIDDEN, _) => (LoginReason::MoreScope, "it needs a sign-in with more scope"),
            _ => (LoginReason::SignIn, "it no longer accepts its sign-in"),
        };
        self.amend(|record| {
            // The refusal says nothing of a token that has come meanwhile.
            if record.access_token() == sent {
                record.note(need, &challenge);
            }
        })
        .await;
        if self.token_at_hand().await.is_some_and(|newer| Some(&newer) != sent) {
            return None;
        }
        let advice = format!("{problem}, for which a person must run: {}", self.account.config.command());
        Some(self.last_advice.lock().insert(advice).clone())
    }

    /// The last advice that was given since this was last asked.
    pub(crate) fn take_advice(&self) -> Option<String> {
        self.last_advice.lock().take()
    }

    /// The server has taken our token, so an earlier refusal of it was a passing one.
    pub(crate) async fn note_accepted(&self) {
        self.amend(|record| {
            if record.tokens.is_some() && record.need == Some(LoginReason::SignIn) {
                record.need = None;
            }
        })
        .await;
    }

    /// Reads the store now, and says which sign-in it has. A failure shows at the next request.
    pub(crate) async fn current_id(&self) -> Option<String> {
        let _ = self.read().await;
        self.id.borrow().clone()
    }

    /// Returns when the sign-in is seen to be another than `id`. It does not look for itself.
    pub(crate) async fn differs_from(&self, id: &Option<String>) {
        // The sender is ours, so it cannot close.
        let _ = self.id.subscribe().wait_for(|now| now != id).await;
    }

    /// Gives a renewal that is under way a moment to store its tokens, before the process ends.
    pub(crate) async fn finish_renewal(&self) {
        let _ = timeout(EXIT_PATIENCE, self.renewal.lock()).await;
    }
}
