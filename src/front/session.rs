//! What is remembered about one client between its messages.

use std::sync::{Arc, OnceLock};

use futures::future::join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::announcer::Announcer;
use super::in_flight::InFlight;
use crate::decision::Agent;
use crate::model::{Client, Era, LogLevel, Membership, OpenQuestions};
use crate::runtime::Runtime;
use crate::support::secret::Secret;
use crate::support::spawn::spawn;
use crate::wire::{Fields, Json, JsonRef, Key, Outbox};

/// A stdio connection, an HTTP session, or a single request that has no session.
pub(super) struct Session {
    pub runtime: Arc<Runtime>,
    pub in_flight: Arc<InFlight>,
    pub questions: Arc<OpenQuestions>,
    pub announcer: Arc<Announcer>,
    /// What the client declared in `initialize`. `None` until then.
    pub capabilities: Mutex<Option<Json>>,
    /// Only over stdio, where upstreams may ask the client things outside any request.
    stdout: Option<Outbox>,
    /// Only over HTTP, where a session is one caller's.
    caller: Option<Agent>,
    membership: OnceLock<Membership>,
}

impl Session {
    pub(super) fn new(runtime: Arc<Runtime>, stdout: Option<Outbox>, caller: Option<Agent>) -> Arc<Self> {
        let in_flight = Arc::<InFlight>::default();
        let announcer = Arc::new(Announcer::new(in_flight.clone(), stdout.is_some()));
        announcer.use_stream(stdout.clone());
        let (questions, capabilities, membership) = Default::default();
        Arc::new(Self { runtime, in_flight, questions, announcer, capabilities, stdout, caller, membership })
    }

    /// The way back to the client, for a request with this `_meta`.
    pub(super) fn client(
        &self,
        meta: Fields,
        era: Era,
        outbox: Outbox,
        one_way: bool,
        bearer: Option<Secret>,
    ) -> Arc<Client> {
        let (capabilities, log_level) = match era {
            Era::Modern => {
                (meta.get(Key::MetaCapabilities).cloned(), meta.view(Key::MetaLogLevel).and_then(LogLevel::parse))
            }
            Era::Legacy => {
                (self.capabilities.lock().clone().filter(|_| !one_way), self.announcer.interests.lock().log_level)
            }
        };
        Arc::new(Client {
            outbox,
            questions: self.questions.clone(),
            meta,
            capabilities: capabilities.unwrap_or(Json::EMPTY_OBJECT),
            era,
            one_way,
            log_level,
            cancelled: CancellationToken::new(),
            cancel_reason: OnceLock::new(),
            bearer,
            hung_up: CancellationToken::new(),
            own_reports: 0.into(),
            relayed_to: Default::default(),
        })
    }

    /// Starts to pass announcements on to a legacy client that has shaken hands. Over stdio, upstreams may now ask it things.
    pub(super) fn open(&self) {
        if self.capabilities.lock().is_none() {
            return;
        }
        self.membership.get_or_init(|| {
            let audience = self.runtime.audience();
            if let (Some(sole), Some(stdout)) = (&audience.sole, &self.stdout) {
                sole.arrive(self.client(Fields::new(), Era::Legacy, stdout.clone(), false, None));
            }
            audience.join(self.announcer.clone(), self.caller.clone())
        });
    }

    /// A notification that is not known here goes nowhere.
    pub(super) fn notified(&self, method: &str, params: Fields) {
        match method {
            "notifications/initialized" => self.open(),
            "notifications/progress" => self.questions.report_progress(params),
            "notifications/cancelled" => {
                if let Some(id) = params.view(Key::RequestId).and_then(JsonRef::as_id) {
                    self.in_flight.cancel(&id, params.text(Key::Reason).as_deref());
                }
            }
            "notifications/roots/list_changed" if self.stdout.is_some() => {
                let snapshot = self.runtime.snapshot();
                spawn(async move {
                    join_all(snapshot.upstreams.members.iter().map(|member| member.upstream.tell_roots_changed()))
                        .await;
                });
            }
            _ => {}
        }
    }

    /// Ends an HTTP session, with all that it has open.
    pub(super) fn close(&self) {
        self.questions.close();
        self.in_flight.cancel_all();
        self.announcer.use_stream(None);
    }
}
