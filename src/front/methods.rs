//! Hands each MCP request to the gateway or the relay. A method that is not here goes nowhere.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;

use super::era::check_size_of_capabilities;
use super::listen::listen;
use super::session::Session;
use crate::back::Listing;
use crate::gateway;
use crate::model::{Caller, Client, Era, LogLevel, ToolCall};
use crate::relay::{self, Relay, merged};
use crate::support::limits;
use crate::support::offload::Effort;
use crate::support::text::clip;
use crate::wire::bridge::{self, DiscoverResult, ErrorCode, ProtocolVersion, RequestId, ServerConfig};
use crate::wire::{Answer, Fields, Json, Key, Kind, RpcError};

/// A brief wait lets quick optional upstreams have their instructions in the handshake.
const HANDSHAKE_PATIENCE: Duration = Duration::from_millis(500);
/// What a later leg of a request adds to its params.
const LEG_MEMBERS: [Key; 2] = [Key::InputResponses, Key::RequestState];

pub(super) struct Methods<'a> {
    pub session: &'a Session,
    pub caller: &'a Arc<Caller>,
    pub client: &'a Arc<Client>,
    pub id: &'a RequestId,
}

/// Why a request gets an error.
enum Problem {
    InvalidParams,
    Other(RpcError),
}

impl<E: Into<RpcError>> From<E> for Problem {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

type Outcome = Result<Fields, Problem>;

fn require(is_valid: bool) -> Result<(), Problem> {
    if is_valid { Ok(()) } else { Err(Problem::InvalidParams) }
}

impl Methods<'_> {
    pub(super) async fn answer(&self, method: &str, params: Fields) -> Answer {
        let outcome = match method {
            // A `_meta` that is still there is not an object.
            _ if params.has(Key::Meta) => Err(Problem::InvalidParams),
            "tools/call" => self.call_tool(params).await,
            // Boxed, so that the many calls do not carry the state of the few other requests.
            _ => Box::pin(self.answer_other(method, params)).await,
        };
        outcome.map_err(|problem| match problem {
            Problem::Other(error) => error,
            Problem::InvalidParams => RpcError::ours(
                ErrorCode::INVALID_PARAMS,
                format_args!("the params of {} are not valid", clip(method, 256)),
            ),
        })
    }

    /// A legacy client knows no `input_required`, so we play its rounds for it. Each is governed as a call of its own.
    async fn call_tool(&self, params: Fields) -> Outcome {
        let (runtime, mut call) = (&self.session.runtime, ToolCall::from_params(params).ok_or(Problem::InvalidParams)?);
        for _ in 0..relay::MAX_ROUNDS {
            let may_go_on = !self.client.is_modern() && runtime.snapshot().upstreams.may_ask_for_input();
            let next_leg = may_go_on.then(|| call.clone());
            let mut result = gateway::call_tool(runtime, self.caller, self.client, call).await?;
            if !result.asks_for_input() || self.client.is_modern() {
                return Ok(result);
            }
            call = next_leg.ok_or_else(|| RpcError::invalid_request("a legacy upstream answered input_required"))?;
            call.input_responses = Box::pin(relay::gather_input(self.client, &result)).await?;
            call.request_state = result.remove(Key::RequestState);
        }
        Err(relay::too_many_rounds().into())
    }

    async fn answer_other(&self, method: &str, params: Fields) -> Outcome {
        let runtime = &self.session.runtime;
        match (method, self.client.era) {
            ("initialize", _) => self.initialize(&params).await,
            ("server/discover", _) => {
                let revisions = ProtocolVersion::KNOWN_VERSIONS.to_vec();
                Ok(bridge::fields_of(&DiscoverResult::from_server_info(revisions, self.introduction().await)))
            }
            ("tools/list", era) => {
                Ok(merged::tools(&runtime.snapshot().upstreams, self.caller.clone(), era == Era::Modern).await)
            }
            ("prompts/list", _) => self.list(Listing::Prompts).await,
            ("resources/list", _) => self.list(Listing::Resources).await,
            ("resources/templates/list", _) => self.list(Listing::Templates).await,
            ("prompts/get", _) => self.get_prompt(params).await,
            ("resources/read", _) => self.read_resource(params).await,
            ("completion/complete", _) => self.complete(params).await,
            ("ping", Era::Legacy) => Ok(Fields::new()),
            ("resources/subscribe", Era::Legacy) => self.subscribe(&params).await,
            ("resources/unsubscribe", Era::Legacy) => self.unsubscribe(&params).await,
            ("logging/setLevel", Era::Legacy) => self.set_log_level(&params).await,
            ("subscriptions/listen", Era::Modern) => {
                let filter =
                    params.view(Key::Notifications).and_then(|filter| filter.typed()).ok_or(Problem::InvalidParams)?;
                drop(params);
                Ok(listen(runtime, self.client, self.id, filter).await)
            }
            _ => Err(RpcError::standard(ErrorCode::METHOD_NOT_FOUND, clip(method, 256)).into()),
        }
    }

    async fn initialize(&self, params: &Fields) -> Outcome {
        let asked = params.text(Key::ProtocolVersion).ok_or(Problem::InvalidParams)?;
        let capabilities = params.get(Key::Capabilities).cloned().unwrap_or(Json::EMPTY_OBJECT);
        require(capabilities.view().is(Kind::Object))?;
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
        relay::introduction(upstreams)
    }

    async fn list(&self, listing: Listing) -> Outcome {
        let (_slot, snapshot) = (self.session.runtime.admit()?, self.session.runtime.snapshot());
        Ok(merged::items(&snapshot.upstreams, listing, self.client).await)
    }

    async fn get_prompt(&self, params: Fields) -> Outcome {
        require(params.has_a(Key::Name, Kind::String) && params.may_have_a(Key::Arguments, Kind::Object))?;
        let params = in_any_leg(params, &[Key::Name, Key::Arguments])?;
        let (_slot, snapshot) = (self.session.runtime.admit()?, self.session.runtime.snapshot());
        Ok(Relay { upstreams: &snapshot.upstreams, client: self.client }.get_prompt(params).await?)
    }

    async fn read_resource(&self, params: Fields) -> Outcome {
        require(params.has_a(Key::Uri, Kind::String))?;
        let params = in_any_leg(params, &[Key::Uri])?;
        let (_slot, snapshot) = (self.session.runtime.admit()?, self.session.runtime.snapshot());
        Ok(Relay { upstreams: &snapshot.upstreams, client: self.client }.read_resource(params).await?)
    }

    async fn complete(&self, mut params: Fields) -> Outcome {
        params.keep_only(&[Key::Ref, Key::Argument, Key::Context]);
        let reference = params.remove(Key::Ref).ok_or(Problem::InvalidParams)?;
        let reference = Effort::scanning(reference.len()).spend(move || Fields::of(&reference)).await;
        let names_something = |it: &Fields| it.has_a(Key::Uri, Kind::String) || it.has_a(Key::Name, Kind::String);
        let reference = reference.filter(names_something).ok_or(Problem::InvalidParams)?;
        require(params.has_a(Key::Argument, Kind::Object) && params.may_have_a(Key::Context, Kind::Object))?;
        let (_slot, snapshot) = (self.session.runtime.admit()?, self.session.runtime.snapshot());
        Ok(Relay { upstreams: &snapshot.upstreams, client: self.client }.complete(params, reference).await?)
    }

    async fn subscribe(&self, params: &Fields) -> Outcome {
        let uri = params
            .text(Key::Uri)
            .filter(|uri| uri.len() <= limits::SMALL_MESSAGE_BYTES)
            .ok_or(Problem::InvalidParams)?;
        let interests = &self.session.announcer.interests;
        if interests.lock().subscriptions.len() >= limits::SUBSCRIPTIONS {
            let limit = limits::SUBSCRIPTIONS;
            return Err(
                RpcError::invalid_request(format!("a session's limit of {limit} subscriptions is reached")).into()
            );
        }
        let (_slot, snapshot) = (self.session.runtime.admit()?, self.session.runtime.snapshot());
        let subscription = Relay { upstreams: &snapshot.upstreams, client: self.client }.subscribe(&uri).await?;
        interests.lock().subscriptions.insert(uri.into_owned(), subscription);
        Ok(Fields::new())
    }

    async fn unsubscribe(&self, params: &Fields) -> Outcome {
        let uri = params.text(Key::Uri).ok_or(Problem::InvalidParams)?;
        let subscription = self.session.announcer.interests.lock().subscriptions.remove(&*uri);
        if let Some(subscription) = subscription {
            subscription.release().await;
        }
        Ok(Fields::new())
    }

    async fn set_log_level(&self, params: &Fields) -> Outcome {
        let level = params.view(Key::Level).and_then(LogLevel::parse).ok_or(Problem::InvalidParams)?;
        self.session.announcer.interests.lock().log_level = Some(level);
        let lowest = self.session.runtime.audience().lowest_log_level().map_or(level, |lowest| lowest.min(level));
        let snapshot = self.session.runtime.snapshot();
        join_all(snapshot.upstreams.members.iter().map(|member| member.upstream.set_log_level(lowest))).await;
        Ok(Fields::new())
    }
}

/// The params with only these members, and those of a later leg.
fn in_any_leg(mut params: Fields, members: &[Key]) -> Outcome {
    require(
        params.may_have_a(Key::InputResponses, Kind::Object) && params.may_have_a(Key::RequestState, Kind::String),
    )?;
    params.keep_only(&[members, &LEG_MEMBERS].concat());
    Ok(params)
}
