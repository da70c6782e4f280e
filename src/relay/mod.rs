//! All that is not a tool call: merged lists, prompts, resources and completions.

mod introduction;
mod owner;
mod rounds;

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use rmcp::ErrorData;
use rmcp::model::{InputRequiredResult, JsonObject};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) use introduction::introduction;
pub(crate) use rounds::{MAX_ROUNDS, gather_input, too_many_rounds};

use crate::back::{Listing, Member, Method, Subscription, Upstreams};
use crate::model::{Client, Failure};
use crate::support::text::clip;
use crate::wire::{convert, verbatim};

pub(crate) struct Relay<'a> {
    pub upstreams: &'a Upstreams,
    pub client: Arc<Client>,
}

fn not_found(uri: &str) -> ErrorData {
    ErrorData::resource_not_found("Resource not found", Some(json!({"uri": uri})))
}

fn unreadable(_: serde_json::Error) -> ErrorData {
    ErrorData::internal_error("reeflex-mcp: the upstream's answer is not valid MCP", None)
}

impl Relay<'_> {
    /// Every upstream's items, in one page. Of two with one name or URI, the first in the config wins.
    pub(crate) async fn list<T: Serialize + DeserializeOwned>(&self, listing: Listing) -> Vec<T> {
        let members = &self.upstreams.members;
        self.upstreams.settle(members.iter()).await;
        let lists = join_all(
            members.iter().map(|member| member.upstream.list(listing, Some(&self.client), member.config.call_timeout)),
        )
        .await;
        let (mut merged, mut owners) = (Vec::new(), HashMap::new());
        for (member, items) in members.iter().zip(&lists) {
            let name = &member.config.name;
            for mut item in items.iter().flat_map(|items| items.iter().filter_map(Value::as_object).cloned()) {
                let Some(Value::String(key)) = item.get_mut(listing.key()) else { continue };
                if listing == Listing::Prompts {
                    *key = member.full_name(key);
                }
                match owners.get(key) {
                    Some(first) if *first == name => {}
                    Some(first) => tracing::warn!(
                        "collision: '{}' is offered by upstreams '{first}' and '{name}'; '{first}' serves it",
                        clip(key, 256)
                    ),
                    None => {
                        owners.insert(key.clone(), name);
                        merged.extend(verbatim::carry(item).inspect_err(|_| {
                            tracing::warn!("upstream '{name}' lists an invalid item among its {}", listing.field())
                        }));
                    }
                }
            }
        }
        merged
    }

    pub(crate) async fn get_prompt<T: Serialize + DeserializeOwned>(
        &self,
        params: &impl Serialize,
    ) -> Result<Result<T, InputRequiredResult>, ErrorData> {
        let mut params: JsonObject = convert(params).map_err(unreadable)?;
        let member = self.route_prompt(params.entry("name").or_insert(Value::Null)).await?;
        self.in_rounds(member, Method::GetPrompt, params).await
    }

    /// Finds the prompt's upstream, and rewrites `name` as that upstream knows it.
    async fn route_prompt(&self, name: &mut Value) -> Result<&Member, ErrorData> {
        let asked = name.as_str().unwrap_or_default();
        let (member, own_name) = owner::of_prompt(self.upstreams, asked).await.ok_or_else(|| {
            ErrorData::invalid_params(format!("reeflex-mcp: unknown prompt: {}", clip(asked, 256)), None)
        })?;
        *name = own_name.into();
        Ok(member)
    }

    pub(crate) async fn read_resource<T: Serialize + DeserializeOwned>(
        &self,
        uri: &str,
        params: &impl Serialize,
    ) -> Result<Result<T, InputRequiredResult>, ErrorData> {
        let params: JsonObject = convert(params).map_err(unreadable)?;
        let mut first_error = None;
        for member in owner::of_resource(self.upstreams, uri).await {
            match self.in_rounds(member, Method::ReadResource, params.clone()).await {
                Err(error) => first_error = first_error.or(Some(error)),
                answered => return answered,
            }
        }
        Err(first_error.unwrap_or_else(|| not_found(uri)))
    }

    pub(crate) async fn subscribe(&self, uri: &str) -> Result<Arc<Subscription>, ErrorData> {
        let mut first_error = None;
        for member in owner::of_resource(self.upstreams, uri).await {
            match member.upstream.subscribe(uri, member.config.call_timeout).await {
                Ok(subscription) => return Ok(subscription),
                Err(failure) => first_error = first_error.or(Some(failure.into())),
            }
        }
        Err(first_error.unwrap_or_else(|| not_found(uri)))
    }

    pub(crate) async fn complete<T: Serialize + DeserializeOwned + Default>(
        &self,
        params: &impl Serialize,
    ) -> Result<T, ErrorData> {
        let mut params: JsonObject = convert(params).map_err(unreadable)?;
        let reference = params.entry("ref").or_insert(Value::Null);
        let member = match reference["uri"].as_str() {
            Some(uri) => owner::of_resource(self.upstreams, uri).await.first().copied(),
            None => Some(self.route_prompt(&mut reference["name"]).await?),
        };
        let Some(member) = member else { return Ok(T::default()) };
        match self.forward(member, Method::Complete, params).await {
            Err(Failure::Answered(error)) if error.code == rmcp::model::ErrorCode::METHOD_NOT_FOUND => Ok(T::default()),
            answer => verbatim::carry(answer?).map_err(unreadable),
        }
    }

    async fn forward(&self, member: &Member, method: Method, params: JsonObject) -> Result<JsonObject, Failure> {
        member.upstream.relay(method, params, Some(&self.client), member.config.call_timeout).await
    }

    /// The inner error is a request for input, which only a modern client is given.
    async fn in_rounds<T: Serialize + DeserializeOwned>(
        &self,
        member: &Member,
        method: Method,
        mut params: JsonObject,
    ) -> Result<Result<T, InputRequiredResult>, ErrorData> {
        for _ in 0..MAX_ROUNDS {
            let result = self.forward(member, method, params.clone()).await?;
            if result.get("resultType").is_none_or(|kind| kind != "input_required") {
                return verbatim::carry(result).map(Ok).map_err(unreadable);
            }
            let asked: InputRequiredResult = verbatim::carry(result).map_err(unreadable)?;
            if self.client.modern {
                return Ok(Err(asked));
            }
            params.insert("inputResponses".into(), json!(gather_input(&self.client, &asked).await?));
            params.insert("requestState".into(), json!(asked.request_state));
            params.retain(|_, value| !value.is_null());
        }
        Err(too_many_rounds())
    }
}
