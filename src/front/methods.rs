//! Hands each MCP request to the gateway or the relay. A method that is not here goes nowhere.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;

use super::era::check_size_of_capabilities;
use super::listen::listen;
use super::params::{
    RequestError, check_call, check_later_leg, check_request, check_tool_call, invalid, optional, required,
    required_text,
};
use super::session::Session;
use super::tasks::Tasks;
use super::visibility::Visibility;
use crate::back::{Listing, Need, Upstreams, Urgency};
use crate::hook::{Refusal, Stamp, check_resource};
use crate::model::{ArrivalNumber, Caller, Client, Era, LogLevel, ToolCall};
use crate::relay::{self, Relay, merged};
use crate::runtime::Slot;
use crate::support::limits;
use crate::support::offload::Effort;
use crate::support::text::clip;
use crate::waiting;
use crate::wire::bridge::{self, DiscoverResult, ErrorCode, ProtocolVersion, RequestId, ServerConfig};
use crate::wire::{Answer, Fields, Json, Key, Kind, RpcError};

/// A brief wait lets quick optional upstreams have their instructions in the handshake.
const HANDSHAKE_PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Methods<'a> {
    pub session: &'a Session,
    pub caller: &'a Arc<Caller>,
    pub client: &'a Arc<Client>,
    pub id: &'a RequestId,
    pub arrival: ArrivalNumber,
}

type Served = Result<Fields, RequestError>;

impl Methods<'_> {
    pub(super) async fn answer(&self, method: &str, mut params: Fields) -> Answer {
        let checked = check_request(&mut params);
        if method == "tools/call" {
            return match checked.and_then(|()| check_tool_call(&params)) {
                Ok(()) => self.call_tool(params).await,
                Err(problem) => Err(Stamp::TURNED_AWAY.on_error(problem.into_error(method)).await),
            };
        }
        checked.map_err(|problem| problem.into_error(method))?;
        // Boxed, so that the many calls do not carry the state of the few other requests.
        Box::pin(self.answer_other(method, params)).await.map_err(|problem| problem.into_error(method))
    }

    /// A legacy client knows no `input_required`, so we play its rounds for it. Each is governed as a call of its own.
    async fn call_tool(&self, params: Fields) -> Answer {
        let (runtime, mut call) = (&self.session.runtime, ToolCall::from_params(params, self.arrival));
        // In the modern revision only the server decides on a task.
        call.task.take_if(|_| self.client.is_modern());
        let mut unanswered = None;
        for _ in 0..limits::ROUNDS {
            let may_go_on = !self.client.is_modern() && runtime.snapshot().upstreams.may_ask_for_input();
            let next_leg = may_go_on.then(|| call.clone());
            let mut result = waiting::call_tool(runtime, self.caller, self.client, call).await?;
            if !result.asks_for_input() || self.client.is_modern() {
                return Ok(result);
            }
            unanswered = result.meta().get(Key::Reeflex).cloned();
            let broken_off = |error| Stamp::carry_to_error(unanswered.as_ref(), error);
            call = next_leg
                .ok_or_else(|| broken_off(RpcError::invalid_request("a legacy upstream answered input_required")))?;
            let answers = Box::pin(relay::gather_input(self.client, &result)).await;
            call.input_responses = answers.map_err(broken_off)?;
            call.request_state = result.remove(Key::RequestState);
        }
        Err(Stamp::carry_to_error(unanswered.as_ref(), relay::too_many_rounds()))
    }

    async fn answer_other(&self, method: &str, params: Fields) -> Served {
        let runtime = &self.session.runtime;
        match (method, self.client.era) {
            ("initialize", Era::Legacy) => self.initialize(&params).await,
            ("server/discover", _) => {
                let revisions = ProtocolVersion::KNOWN_VERSIONS.to_vec();
                Ok(bridge::fields_of(&DiscoverResult::from_server_info(revisions, self.introduction().await)))
            }
            ("tools/list", era) => {
                Ok(merged::tools(&*self.upstreams(Need::Tools).await, self.caller.clone(), era == Era::Modern).await)
            }
            ("prompts/list", _) => self.list(Listing::Prompts).await,
            ("resources/list", _) => self.list(Listing::Resources).await,
            ("resources/templates/list", _) => self.list(Listing::Templates).await,
            ("prompts/get", _) => self.get_prompt(params).await,
            ("resources/read", _) => self.read_resource(params).await,
            ("completion/complete", _) => self.complete(params).await,
            ("tasks/get" | "tasks/cancel", _) | ("tasks/result", Era::Legacy) | ("tasks/update", Era::Modern) => {
                Ok(Tasks { runtime, caller: self.caller, client: self.client }
                    .answer(method, params, self.arrival)
                    .await?)
            }
            ("ping", Era::Legacy) => Ok(Fields::new()),
            ("resources/subscribe", Era::Legacy) => self.subscribe(&params).await,
            ("resources/unsubscribe", Era::Legacy) => self.unsubscribe(&params).await,
            ("logging/setLevel", Era::Legacy) => self.set_log_level(&params).await,
            ("subscriptions/listen", Era::Modern) => {
                if params.view(Key::Notifications).is_some_and(|filter| filter.get("taskIds").is_some()) {
                    Tasks { runtime, caller: self.caller, client: self.client }.check_declared()?;
                }
                let filter = params.view(Key::Notifications).and_then(|filter| filter.typed());
                let filter = filter.ok_or_else(|| invalid(Key::Notifications, "a filter of notifications"))?;
                drop(params);
                Ok(listen(runtime, self.caller, self.client, self.id, filter).await)
            }
            _ => Err(RpcError::standard(ErrorCode::METHOD_NOT_FOUND, clip(method, 256)).into()),
        }
    }

    async fn initialize(&self, params: &Fields) -> Served {
        let asked = required_text(params, Key::ProtocolVersion)?;
        let capabilities = params.get(Key::Capabilities).cloned().unwrap_or(Json::EMPTY_OBJECT);
        optional(params, Key::Capabilities, Kind::Object)?;
        check_size_of_capabilities(&capabilities)?;
        *self.session.capabilities.lock() = Some(capabilities.view().into());
        let mut introduction = self.introduction().await;
        let agreed = bridge::known_revision(&asked).filter(|revision| revision.has_initialize());
        introduction.protocol_version = agreed.cloned().unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE);
        Ok(bridge::fields_of(&introduction))
    }

    async fn introduction(&self) -> ServerConfig {
        let upstreams = &self.session.runtime.snapshot().upstreams;
        let _ = tokio::time::timeout(HANDSHAKE_PATIENCE, upstreams.settle(upstreams.members.iter())).await;
        relay::introduction(&*upstreams.in_era(self.client.era).await, self.client.era)
    }

    async fn upstreams(&self, need: Need<'_>) -> Arc<Upstreams> {
        self.session.runtime.snapshot().upstreams.for_client(self.caller, self.client, need).await
    }

    /// A place among the calls in flight, and the upstreams that may have items of this kind.
    async fn admit(&self, listing: Listing) -> Result<(Slot, Arc<Upstreams>), Refusal> {
        Ok((self.session.runtime.admit(self.caller)?, self.upstreams(Need::Items(listing)).await))
    }

    async fn list(&self, listing: Listing) -> Served {
        let (_slot, upstreams) = self.admit(listing).await?;
        Ok(merged::items(&upstreams, listing, self.caller.clone(), self.client).await)
    }

    async fn get_prompt(&self, mut params: Fields) -> Served {
        check_call(&params)?;
        params.keep_only(&[Key::Name, Key::Arguments, Key::InputResponses, Key::RequestState]);
        let (_slot, upstreams) = self.admit(Listing::Prompts).await?;
        Ok(self.relay(&upstreams).get_prompt(params).await?)
    }

    async fn read_resource(&self, mut params: Fields) -> Served {
        required(&params, Key::Uri, Kind::String)?;
        check_later_leg(&params)?;
        params.keep_only(&[Key::Uri, Key::InputResponses, Key::RequestState]);
        let (_slot, upstreams) = self.admit(Listing::Resources).await?;
        let snapshot = self.session.runtime.snapshot();
        let is_file =
            |uri: &Cow<'_, str>| uri.trim_start().get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"));
        if let Some(uri) = params.text(Key::Uri).filter(is_file) {
            let scene = self.session.runtime.scene(&snapshot, self.caller, self.client, Urgency::Ordinary).await;
            check_resource(&uri, &scene)?;
        }
        Ok(self.relay(&upstreams).read_resource(params).await?)
    }

    async fn complete(&self, mut params: Fields) -> Served {
        params.keep_only(&[Key::Ref, Key::Argument, Key::Context]);
        let reference = params.remove(Key::Ref).unwrap_or(Json::EMPTY_OBJECT);
        let reference = Effort::scanning(reference.len()).spend(move || Fields::of(&reference)).await;
        let names_something = |it: &Fields| it.has_a(Key::Uri, Kind::String) || it.has_a(Key::Name, Kind::String);
        let reference =
            reference.filter(names_something).ok_or_else(|| invalid(Key::Ref, "an object with a `uri` or a `name`"))?;
        required(&params, Key::Argument, Kind::Object)?;
        optional(&params, Key::Context, Kind::Object)?;
        let listing = if reference.has(Key::Uri) { Listing::Templates } else { Listing::Prompts };
        let (_slot, upstreams) = self.admit(listing).await?;
        Ok(self.relay(&upstreams).complete(params, reference).await?)
    }

    async fn subscribe(&self, params: &Fields) -> Served {
        let uri = params
            .text(Key::Uri)
            .filter(|uri| uri.len() <= limits::SMALL_MESSAGE_BYTES)
            .ok_or_else(|| invalid(Key::Uri, "a string of at most 64 KiB"))?;
        let interests = &self.session.announcer.interests;
        if interests.lock().subscriptions.len() >= limits::SUBSCRIPTIONS {
            let limit = limits::SUBSCRIPTIONS;
            return Err(
                RpcError::invalid_request(format!("a session's limit of {limit} subscriptions is reached")).into()
            );
        }
        let (_slot, upstreams) = self.admit(Listing::Resources).await?;
        let subscription = self.relay(&upstreams).subscribe(&uri).await?;
        interests.lock().visibility.get_or_insert_with(|| Visibility::new(&self.session.runtime, self.caller));
        interests.lock().subscriptions.insert(uri.into_owned(), subscription);
        Ok(Fields::new())
    }

    async fn unsubscribe(&self, params: &Fields) -> Served {
        let uri = required_text(params, Key::Uri)?;
        let subscription = self.session.announcer.interests.lock().subscriptions.remove(&*uri);
        if let Some(subscription) = subscription {
            subscription.release().await;
        }
        Ok(Fields::new())
    }

    fn relay<'a>(&'a self, upstreams: &'a Upstreams) -> Relay<'a> {
        Relay { upstreams, caller: self.caller, client: self.client }
    }

    async fn set_log_level(&self, params: &Fields) -> Served {
        let level =
            params.view(Key::Level).and_then(LogLevel::parse).ok_or_else(|| invalid(Key::Level, "a log level"))?;
        self.session.announcer.interests.lock().log_level = Some(level);
        let lowest = self.session.runtime.audience().lowest_log_level().map_or(level, |lowest| lowest.min(level));
        // A caller's own connection takes its level from the shared one when it is opened.
        let (shared, own) = (self.session.runtime.snapshot(), self.upstreams(Need::Nothing).await);
        let own = own.members.iter().filter(|member| member.config.per_caller.is_some());
        let members = shared.upstreams.members.iter().chain(own);
        join_all(members.map(|member| member.upstream.set_log_level(lowest))).await;
        Ok(Fields::new())
    }
}
