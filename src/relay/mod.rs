//! All that is not a tool call: merged lists, prompts, resources and completions.

mod introduction;
pub(crate) mod merged;
mod owner;
mod rounds;

use std::sync::Arc;

use serde_json::json;

use crate::back::{Member, Method, Subscription, Upstreams};
use crate::model::{Caller, Client, Failure};
use crate::support::limits;
use crate::support::text::clip;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Answer, Fields, Key, Kind, RpcError};

pub(crate) use introduction::introduction;
pub(crate) use rounds::{gather_input, too_many_rounds};

/// Each method takes params that have been checked, and that hold only the members which the protocol defines.
pub(crate) struct Relay<'a> {
    pub upstreams: &'a Upstreams,
    pub caller: &'a Caller,
    pub client: &'a Arc<Client>,
}

fn not_found(uri: &str) -> RpcError {
    RpcError::standard(ErrorCode::RESOURCE_NOT_FOUND, "Resource not found").with_data(&json!({"uri": uri}))
}

/// Checks for the one member that every client reads.
fn holding(key: Key, kind: Kind, result: Fields) -> Answer {
    let is_valid = if result.asks_for_input() { result.is_valid_request_for_input() } else { result.has_a(key, kind) };
    if is_valid { Ok(result) } else { Err(RpcError::internal("the upstream's answer is not valid MCP")) }
}

impl Relay<'_> {
    pub(crate) async fn get_prompt(&self, mut params: Fields) -> Answer {
        let member = self.route_prompt(&mut params).await?;
        self.in_rounds(member, Method::GetPrompt, params, Key::Messages).await
    }

    /// Finds the upstream of the prompt that `naming` names, and rewrites the name as that upstream knows it.
    async fn route_prompt(&self, naming: &mut Fields) -> Result<&Member, RpcError> {
        let asked = naming.text(Key::Name).unwrap_or_default();
        let unknown =
            || RpcError::ours(ErrorCode::INVALID_PARAMS, format_args!("unknown prompt: {}", clip(&asked, 256)));
        if !self.caller.prompts.admits(&asked) {
            return Err(unknown());
        }
        let (member, own_name) = owner::of_prompt(self.upstreams, &asked).await.ok_or_else(unknown)?;
        *naming = std::mem::take(naming).with(Key::Name, &own_name);
        Ok(member)
    }

    pub(crate) async fn read_resource(&self, params: Fields) -> Answer {
        let (uri, mut first_error) = (params.text(Key::Uri).unwrap_or_default(), None);
        for member in self.showing(&uri, owner::of_link_or_resource(self.upstreams, &uri, self.client)).await {
            match self.in_rounds(member, Method::ReadResource, params.clone(), Key::Contents).await {
                Err(error) => first_error = first_error.or(Some(error)),
                answered => return answered,
            }
        }
        Err(first_error.unwrap_or_else(|| not_found(&uri)))
    }

    pub(crate) async fn subscribe(&self, uri: &str) -> Result<Arc<Subscription>, RpcError> {
        let mut first_error = None;
        for member in self.showing(uri, owner::of_link_or_resource(self.upstreams, uri, self.client)).await {
            match member.upstream.subscribe(uri, member.config.call_timeout).await {
                Ok(subscription) => return Ok(subscription),
                Err(failure) => first_error = first_error.or(Some(failure.into())),
            }
        }
        Err(first_error.unwrap_or_else(|| not_found(uri)))
    }

    /// `reference` is the `ref` of the params.
    pub(crate) async fn complete(&self, mut params: Fields, mut reference: Fields) -> Answer {
        let nothing = || Fields::new().with(Key::Completion, &json!({"values": []}));
        let member = match reference.text(Key::Uri).map(String::from) {
            Some(uri) => self.showing(&uri, owner::of_resource(self.upstreams, &uri)).await.first().copied(),
            None => Some(self.route_prompt(&mut reference).await?),
        };
        let Some(member) = member else { return Ok(nothing()) };
        params.set(Key::Ref, reference.to_json());
        match self.forward(member, Method::Complete, params).await {
            Err(Failure::Answered(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => Ok(nothing()),
            answer => holding(Key::Completion, Kind::Object, answer?),
        }
    }

    /// Those of a resource's `owners` that show it to this caller. A hidden resource looks like one that nobody has.
    async fn showing<'a>(&self, uri: &str, owners: impl Future<Output = Vec<&'a Member>>) -> Vec<&'a Member> {
        let mut owners = if self.caller.resources.admits(uri) { owners.await } else { Vec::new() };
        owners.retain(|owner| owner.config.resources.admits(uri));
        owners
    }

    async fn forward(&self, member: &Member, method: Method, params: Fields) -> Result<Fields, Failure> {
        member.upstream.relay(method, params, Some(self.client), member.config.call_timeout).await
    }

    /// A complete result holds an array under `list`. A request for input is passed on only to a modern client.
    async fn in_rounds(&self, member: &Member, method: Method, mut params: Fields, list: Key) -> Answer {
        *self.client.relayed_to.lock() = Some(member.config.clone());
        for _ in 0..limits::ROUNDS {
            let mut result = holding(list, Kind::Array, self.forward(member, method, params.clone()).await?)?;
            if !result.asks_for_input() || self.client.is_modern() {
                return Ok(result);
            }
            params.set(Key::InputResponses, gather_input(self.client, &result).await?);
            params.set(Key::RequestState, result.remove(Key::RequestState));
        }
        Err(too_many_rounds())
    }
}
