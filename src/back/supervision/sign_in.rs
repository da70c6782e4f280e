//! Ties an upstream's connections to a person's sign-in, which can come, change or go while the gateway runs.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::back::upstream::Upstream;
use crate::back::upstream::status::Phase;
use crate::oauth::login::SignIn;

/// How long `login` waits to hear that a gateway has connected.
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);

/// The sign-in as it was when an attempt to connect began. An upstream without `auth.login` has none.
pub(super) struct SignInAtStart(Option<(Arc<SignIn>, Option<String>)>);

impl SignInAtStart {
    /// Several connections may share a sign-in. Only the one that `follows_it` watches it, and it ends the others.
    pub(super) async fn of(upstream: &Upstream, follows_it: bool) -> Self {
        let Some(sign_in) = upstream.transport.sign_in().filter(|_| follows_it) else { return Self(None) };
        let id = sign_in.current_id().await;
        sign_in.take_advice();
        Self(Some((sign_in, id)))
    }

    pub(super) fn id(&self) -> Option<String> {
        self.0.as_ref()?.1.clone()
    }

    /// What a person must do, if the server has turned the attempt away for want of a sign-in.
    pub(super) fn advice(&self) -> Option<String> {
        self.0.as_ref()?.0.take_advice()
    }

    pub(super) async fn note_accepted(&self) {
        if let Some((sign_in, _)) = &self.0 {
            sign_in.note_accepted().await;
        }
    }

    /// A server's session and its tools belong to whoever signed in, so the connection ends with this.
    pub(super) async fn changed(&self) {
        match &self.0 {
            Some((sign_in, id)) => sign_in.differs_from(id).await,
            None => std::future::pending().await,
        }
    }
}

impl Upstream {
    /// What a person must do, if only that keeps it from connecting.
    pub(crate) fn awaited_sign_in(&self) -> Option<String> {
        match &self.status.borrow().phase {
            Phase::SignedOut(advice) => Some(advice.clone()),
            _ => None,
        }
    }

    /// Reads the stored sign-in again, and waits for an attempt to connect with it.
    pub(crate) async fn follow_sign_in(&self) {
        let Some(sign_in) = self.transport.sign_in() else { return };
        let id = sign_in.current_id().await;
        let _ = timeout(CONNECT_PATIENCE, self.until(|status| status.last_tried_sign_in == id)).await;
    }
}
