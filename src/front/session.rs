//! What is remembered about one client between its requests.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rmcp::model::RequestMetaObject;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, Peer, RoleServer};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::announcements::Interests;
use crate::model::{Caller, CancelReasons, Client, LogLevel, ProgressRoutes};
use crate::runtime::Runtime;

/// What the HTTP front found out about a request.
#[derive(Clone)]
pub(super) struct Visit {
    pub caller: Arc<Caller>,
    pub one_way: bool,
}

/// The level that each session has asked for. Upstreams are shared, so they log at the lowest.
pub(super) type LogLevels = Mutex<HashMap<u64, LogLevel>>;

pub(super) fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

/// A stdio connection, an HTTP session, or a single request that has no session.
pub(super) struct Session {
    pub runtime: Arc<Runtime>,
    pub interests: Arc<Mutex<Interests>>,
    pub progress_routes: Arc<ProgressRoutes>,
    pub cancel_reasons: Arc<CancelReasons>,
    id: u64,
    log_levels: Arc<LogLevels>,
    announcer: OnceLock<AbortOnDropHandle<()>>,
}

impl Session {
    pub(super) fn new(runtime: Arc<Runtime>, log_levels: Arc<LogLevels>) -> Self {
        static SESSIONS: AtomicU64 = AtomicU64::new(0);
        Self {
            runtime,
            interests: Arc::default(),
            progress_routes: Arc::default(),
            cancel_reasons: Arc::default(),
            id: SESSIONS.fetch_add(1, Ordering::Relaxed),
            log_levels,
            announcer: OnceLock::new(),
        }
    }

    /// Who made a request, and the way back to them.
    pub(super) async fn sender(
        &self,
        mut context: RequestContext<RoleServer>,
    ) -> Result<(Arc<Caller>, Arc<Client>), ErrorData> {
        let modern = is_modern(&context);
        let Visit { caller, one_way } = match context.extensions.get::<http::request::Parts>() {
            Some(request) => {
                if let Some(traceparent) = request.headers.get("traceparent").and_then(|value| value.to_str().ok()) {
                    context.meta.entry("traceparent").or_insert_with(|| traceparent.into());
                }
                request.extensions.get().cloned()
            }
            None => {
                self.runtime.snapshot().access.identify(None).await.ok().map(|caller| Visit { caller, one_way: false })
            }
        }
        .ok_or_else(|| ErrorData::invalid_request("reeflex-mcp: the caller is not known", None))?;
        let log_level = match modern {
            true => context.meta.get("io.modelcontextprotocol/logLevel").and_then(LogLevel::parse),
            false => self.interests.lock().log_level,
        };
        if modern {
            self.runtime.audience().sole.iter().filter(|sole| !sole.has_arrived()).for_each(|sole| sole.arrive(None));
        } else if !one_way {
            self.open(&context.peer);
        }
        let RequestContext { peer, id, meta, ct, .. } = context;
        Ok((
            caller,
            Arc::new(Client {
                peer,
                session: self.id,
                request: Some(id),
                meta,
                cancelled: ct,
                modern,
                one_way,
                log_level,
                progress_routes: self.progress_routes.clone(),
                cancel_reasons: self.cancel_reasons.clone(),
            }),
        ))
    }

    /// Starts to pass announcements on to a legacy client, and over stdio lets upstreams ask it things.
    pub(super) fn open(&self, peer: &Peer<RoleServer>) {
        self.announcer.get_or_init(|| {
            let audience = self.runtime.audience();
            let client = Arc::new(Client {
                peer: peer.clone(),
                session: self.id,
                request: None,
                meta: RequestMetaObject::new(),
                cancelled: CancellationToken::new(),
                modern: false,
                one_way: false,
                log_level: None,
                progress_routes: self.progress_routes.clone(),
                cancel_reasons: self.cancel_reasons.clone(),
            });
            audience.sole.iter().for_each(|sole| sole.arrive(Some(client.clone())));
            let announce = super::announcements::to_session(
                audience.listen(),
                self.interests.clone(),
                client,
                audience.sole.is_some(),
            );
            AbortOnDropHandle::new(tokio::spawn(announce))
        });
    }

    /// Returns the level that upstreams must now log at.
    pub(super) fn set_log_level(&self, level: LogLevel) -> LogLevel {
        self.interests.lock().log_level = Some(level);
        let mut levels = self.log_levels.lock();
        levels.insert(self.id, level);
        levels.values().copied().min().unwrap_or(level)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.log_levels.lock().remove(&self.id);
    }
}
