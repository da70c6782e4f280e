//! The client that made a request: what it can do, and how to notify it or ask it something.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use super::{LogLevel, OpenQuestions};
use crate::config::UpstreamConfig;
use crate::support::secret::{Secret, random_hex};
use crate::support::text::clip;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Answer, Fields, Json, JsonRef, Key, Kind, Message, Outbox, RpcError};

/// The names of the extensions that the gateway carries.
pub(crate) const APPS: &str = "io.modelcontextprotocol/ui";
pub(crate) const TASKS: &str = "io.modelcontextprotocol/tasks";

const REASON_BYTES: usize = 512;
/// Progress must only rise. Ours is this small so that it stays below whatever the upstream goes on to report.
const PROGRESS_STEP: f64 = 1e-6;
/// The members of `_meta` that describe the request and its link, and ask nothing of a tool.
pub(crate) const PROTOCOL_META: [Key; 7] = [
    Key::HoldId,
    Key::MetaCapabilities,
    Key::MetaClientInfo,
    Key::MetaLogLevel,
    Key::MetaProgressToken,
    Key::MetaProtocolVersion,
    Key::Traceparent,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Era {
    /// 2024-11-05 to 2025-11-25, which open with `initialize`.
    Legacy,
    /// 2026-07-28 or later, where a server sends no requests.
    Modern,
}

pub(crate) struct Client {
    /// Takes all that belongs to the request, ahead of its answer.
    pub outbox: Outbox,
    /// Shared by two requests only if they surely come from one client.
    pub questions: Arc<OpenQuestions>,
    /// The request's `_meta`.
    pub meta: Fields,
    /// An object.
    pub capabilities: Json,
    pub era: Era,
    /// Its connection carries nothing but the final answer, or no answer back to us.
    pub one_way: bool,
    pub log_level: Option<LogLevel>,
    pub cancelled: CancellationToken,
    pub cancel_reason: OnceLock<String>,
    /// Over HTTP: its token, and what fires when the request's connection closes.
    pub bearer: Option<Secret>,
    pub hung_up: CancellationToken,
    /// How many reports of progress we have made up ourselves.
    pub own_reports: AtomicU32,
    /// For the audit record: the upstream that was last asked for its resource or prompt.
    pub relayed_to: parking_lot::Mutex<Option<Arc<UpstreamConfig>>>,
}

impl Client {
    pub(crate) fn is_modern(&self) -> bool {
        self.era == Era::Modern
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        offer(self.capabilities.view(), "extensions").is_some_and(|extensions| offer(extensions, name).is_some())
    }

    /// Whether it has declared anything that lets an upstream put a question to it.
    pub(crate) fn takes_questions(&self) -> bool {
        ["elicitation", "roots", "sampling"].iter().any(|feature| offer(self.capabilities.view(), feature).is_some())
    }

    pub(crate) fn opens_urls(&self) -> bool {
        offer(self.capabilities.view(), "elicitation").is_some_and(|modes| offer(modes, "url").is_some())
    }

    /// A legacy client that can do what this one can, whose messages go to `outbox`, and which is cancelled on its own.
    pub(crate) fn legacy_stand_in(&self, outbox: Outbox) -> Self {
        Self {
            outbox,
            questions: self.questions.clone(),
            meta: self.meta.clone(),
            capabilities: self.capabilities.clone(),
            era: Era::Legacy,
            one_way: false,
            log_level: None,
            cancelled: CancellationToken::new(),
            cancel_reason: OnceLock::new(),
            bearer: self.bearer.clone(),
            hung_up: CancellationToken::new(),
            own_reports: self.own_reports.load(Ordering::Relaxed).into(),
            relayed_to: Default::default(),
        }
    }

    pub(crate) fn is_same_client(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.questions, &other.questions)
    }

    pub(crate) fn cancel(&self, reason: Option<&str>) {
        if let Some(reason) = reason {
            self.cancel_reason.get_or_init(|| clip(reason, REASON_BYTES).to_owned());
        }
        self.cancelled.cancel();
    }

    /// A modern client gets log messages only if its request asked for them.
    pub(crate) fn wants_log(&self, params: &Fields) -> bool {
        self.log_level.map_or(!self.is_modern(), |level| level.admits(params))
    }

    pub(crate) fn notify(&self, method: &str, params: Fields) {
        if !self.cancelled.is_cancelled() {
            self.outbox.send(Message::Notification { method: method.into(), params });
        }
    }

    /// The members of the request's `_meta` that a tool may act on, as an object.
    pub(crate) fn own_meta(&self) -> Option<Json> {
        let mut own = Some(&self.meta).filter(|meta| !meta.is_empty())?.clone();
        PROTOCOL_META.into_iter().for_each(|key| own.set(key, None));
        (!own.is_empty()).then(|| own.to_json())
    }

    /// Passes a report on under the client's token, if it gave one. One with no `progress` is our own.
    pub(crate) fn report_progress(&self, mut params: Fields) {
        let Some(token) = self.meta.get(Key::MetaProgressToken) else { return };
        let so_far = f64::from(self.own_reports.load(Ordering::Relaxed)) * PROGRESS_STEP;
        let reported = params.view(Key::Progress).map(JsonRef::as_f64);
        if reported.is_none_or(|reported| so_far > 0.0 && reported.is_some_and(|reported| reported <= so_far)) {
            self.own_reports.fetch_add(1, Ordering::Relaxed);
            params.set(Key::Progress, Json::of(&(so_far + PROGRESS_STEP)));
        }
        params.set(Key::ProgressToken, token.clone());
        self.notify("notifications/progress", params);
    }

    /// Whether it can show a form, by a request of ours or by `input_required`.
    pub(crate) fn shows_forms(&self) -> bool {
        (self.is_modern() || !self.one_way) && offer(self.capabilities.view(), "elicitation").is_some_and(has_forms)
    }

    /// Puts a request to the client, until `withdrawn` fires.
    /// `on_progress` gets each report under the token that the upstream chose, if it chose one.
    pub(crate) async fn ask<F: Future<Output = ()>>(
        &self,
        method: &str,
        mut params: Fields,
        withdrawn: &CancellationToken,
        on_progress: impl Fn(Fields) -> F,
    ) -> Answer {
        if let Some(obstacle) = self.obstacle(method, &params) {
            let method = clip(method, 256);
            return Err(RpcError::ours(ErrorCode::METHOD_NOT_FOUND, format_args!("cannot relay {method}: {obstacle}")));
        }
        // The modern revision has dropped the id, without which a legacy client refuses the request.
        if wants_url(&params) && params.text(Key::ElicitationId).is_none_or(|id| id.is_empty()) {
            params.set(Key::ElicitationId, Json::of(&random_hex()));
        }
        let unanswered = || RpcError::internal(format_args!("the client did not answer {method}"));
        let mut question = self.questions.open()?;
        let own_token = params.meta().get(Key::MetaProgressToken).cloned();
        if own_token.is_some() {
            params.meta_mut().set(Key::MetaProgressToken, Json::of(&question.id));
        }
        let is_sent = self.outbox.send(Message::Request { id: question.id.clone(), method: method.into(), params });
        if !is_sent {
            return Err(unanswered());
        }
        loop {
            tokio::select! {
                biased;
                () = withdrawn.cancelled() => break,
                () = self.cancelled.cancelled() => break,
                Some(mut report) = question.progress.recv(), if own_token.is_some() => {
                    report.set(Key::ProgressToken, own_token.clone());
                    withdrawn.run_until_cancelled(on_progress(report)).await;
                }
                answer = &mut question.answer => match answer {
                    Ok(answer) => return answer,
                    Err(_) => break,
                },
            }
        }
        let params = Fields::new().with(Key::RequestId, &question.id);
        self.outbox.send(Message::Notification { method: "notifications/cancelled".into(), params });
        Err(unanswered())
    }

    fn obstacle(&self, method: &str, params: &Fields) -> Option<&'static str> {
        if self.is_modern() && self.takes_questions() {
            return Some("the client speaks MCP 2026-07-28, and can be asked only during a tool call");
        }
        if self.one_way && !self.is_modern() {
            return Some("the client has no session, or accepts no event stream");
        }
        let offered = |feature| offer(self.capabilities.view(), feature);
        let able = match method {
            "sampling/createMessage" => {
                offered("sampling").is_some_and(|can| !params.has(Key::Tools) || offer(can, "tools").is_some())
            }
            "elicitation/create" if wants_url(params) => self.opens_urls(),
            "elicitation/create" => offered("elicitation").is_some_and(has_forms),
            "roots/list" => offered("roots").is_some(),
            // A client may answer a question with a task of its own.
            "tasks/get" | "tasks/result" | "tasks/cancel" => offered("tasks").is_some(),
            _ => false,
        };
        (!able || self.is_modern()).then_some("the client does not support it")
    }
}

fn wants_url(params: &Fields) -> bool {
    params.view(Key::Mode).is_some_and(|mode| mode.is_text("url"))
}

/// An empty capability means forms alone.
fn has_forms(modes: JsonRef<'_>) -> bool {
    offer(modes, "form").is_some() || offer(modes, "url").is_none()
}

fn offer<'a>(capabilities: JsonRef<'a>, feature: &str) -> Option<JsonRef<'a>> {
    capabilities.get(feature).filter(|settings| settings.is(Kind::Object))
}
