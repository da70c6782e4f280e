//! Makes the HTTP requests of one connection, with its credentials and cookies, and says whether a failed one was sent.

use std::sync::Arc;

use futures::future::OptionFuture;
use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use reqwest::{Request, RequestBuilder, Response};
use serde_json::json;
use url::Url;

use super::brake_check::BrakeCheck;
use super::compression::unpacked;
use super::cookies::CookieJar;
use super::error_response::ErrorResponse;
use super::sent_secrets::SentSecrets;
use crate::back::connection::exchange::Exchange;
use crate::back::stops::brake::Ticket;
use crate::back::switchboard::Switchboard;
use crate::back::switchboard::outbound::Outbound;
use crate::back::transport::fault::Fault;
use crate::oauth::TokenSource;
use crate::support::budget::FROM_CLIENTS;
use crate::support::error::Error;
use crate::support::http_client::describe;
use crate::support::secret::Secret;
use crate::wire::bridge::RequestId;
use crate::wire::{Key, RpcError};

const MOST_REDIRECTS: usize = 5;

pub(in crate::back) struct Requester {
    pub url: Url,
    pub board: Arc<Switchboard>,
    client: reqwest::Client,
    credentials: HeaderMap,
    tokens: Option<TokenSource>,
    cookies: CookieJar,
}

/// Rides on a response.
#[derive(Clone)]
struct SentToken(Secret);

impl Requester {
    pub(super) fn new(
        client: reqwest::Client,
        url: Url,
        credentials: HeaderMap,
        tokens: Option<TokenSource>,
        board: Arc<Switchboard>,
    ) -> Self {
        Self { url, board, client, credentials, tokens, cookies: CookieJar::default() }
    }

    /// `url` must be on the upstream's own origin, since it gets the credentials.
    pub(in crate::back) fn request(
        &self,
        method: Method,
        url: &Url,
        accept: &'static str,
        protocol_headers: HeaderMap,
    ) -> RequestBuilder {
        let request = self.client.request(method, url.clone()).headers(protocol_headers);
        request.header(ACCEPT, accept).headers(self.credentials.clone())
    }

    /// Sends a message as the body of `request`, unless its caller has given up.
    pub(in crate::back) async fn post(&self, request: RequestBuilder, message: Outbound) -> Result<Response, Fault> {
        let mut request = request.header(CONTENT_TYPE, "application/json");
        if let Some(exchange) = message.exchange() {
            request = request.headers(headers_of(exchange));
        }
        let ticket = message.ticket();
        let mut outgoing = self.board.encode(message).ok_or_else(Fault::withdrawn)?;
        // In one piece, so that it can be sent again after a redirect or with a new token.
        let body = FROM_CLIENTS.charge(std::mem::take(&mut outgoing.bytes).into_vec());
        let response = self.send_in_order(request.body(body), ticket.as_ref()).await;
        ticket.inspect(Ticket::settle);
        response
    }

    pub(in crate::back) async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        self.send_in_order(request, None).await
    }

    /// A refused OAuth token is renewed once. The server has not acted on a request that got 401.
    async fn send_in_order(&self, request: RequestBuilder, ticket: Option<&Ticket>) -> Result<Response, Fault> {
        let Some(tokens) = &self.tokens else { return self.follow_redirects(request, ticket).await };
        let not_sent = |error: Error| Fault::NotSent(error.to_string());
        let (token, spare) = (tokens.token().await.map_err(not_sent)?, request.try_clone());
        let response = self.send_with(request, token.clone(), ticket).await?;
        if let (StatusCode::UNAUTHORIZED, Some(refused), Some(spare)) = (response.status(), token, spare)
            && let Some(token) = Box::pin(tokens.replacement(&refused)).await.map_err(not_sent)?
        {
            return self.send_with(spare, Some(token), ticket).await;
        }
        Ok(response)
    }

    /// It renews no token, since the process may end before the new one is stored.
    pub(in crate::back) async fn send_farewell(&self, request: RequestBuilder) -> Result<(), Fault> {
        let token = OptionFuture::from(self.tokens.as_ref().map(TokenSource::token_at_hand)).await;
        self.send_with(request, token.flatten(), None).await.map(drop)
    }

    async fn send_with(
        &self,
        request: RequestBuilder,
        token: Option<Secret>,
        ticket: Option<&Ticket>,
    ) -> Result<Response, Fault> {
        let Some(token) = token else { return self.follow_redirects(request, ticket).await };
        let mut response = self.follow_redirects(request.bearer_auth(token.expose()), ticket).await?;
        response.extensions_mut().insert(SentToken(token));
        Ok(response)
    }

    /// We follow them ourselves, because each step may set a cookie that the next one needs.
    async fn follow_redirects(&self, request: RequestBuilder, ticket: Option<&Ticket>) -> Result<Response, Fault> {
        let mut request = request.build().map_err(|error| self.fault_of(error))?;
        let mut redirects = 0;
        loop {
            let mut copy = self.with_cookies(&request)?;
            let check = ticket.map(|ticket| BrakeCheck::before_body(&mut copy, ticket.clone()));
            let sent = self.client.execute(copy).await;
            if check.is_some_and(|check| check.has_refused()) {
                return Err(Fault::withdrawn());
            }
            let mut response = sent.map_err(|error| self.fault_of(error))?;
            if let Some(next) = redirect_target(&request, &response).filter(|_| redirects < MOST_REDIRECTS) {
                self.cookies.keep_from(response.headers(), request.url());
                (*request.url_mut(), redirects) = (next, redirects + 1);
                continue;
            }
            if !response.status().is_success() {
                response.extensions_mut().insert(SentSecrets::of(&self.with_cookies(&request)?, &self.url));
            }
            self.cookies.keep_from(response.headers(), request.url());
            return Ok(unpacked(response));
        }
    }

    fn with_cookies(&self, request: &Request) -> Result<Request, Fault> {
        let mut copy = request.try_clone().ok_or_else(|| Fault::NotSent("the request cannot be copied".into()))?;
        self.cookies.add_to(copy.headers_mut(), request.url());
        Ok(copy)
    }

    fn fault_of(&self, error: reqwest::Error) -> Fault {
        match (error.is_connect() || error.is_builder(), describe(error)) {
            (true, reason) => self.fatal(Fault::NotSent(reason)),
            (false, reason) => Fault::Broken(reason),
        }
    }

    /// Has the supervisor connect again.
    pub(in crate::back) fn fatal(&self, fault: Fault) -> Fault {
        self.board.lose(fault.to_string());
        fault
    }

    /// What an error status means: the server's own answer to the request `id`, or else a fault.
    /// `in_session` is an empty POST on the same session, if there is one.
    pub(in crate::back) async fn refusal(
        &self,
        response: Response,
        id: Option<RequestId>,
        in_session: Option<RequestBuilder>,
    ) -> Result<(RequestId, RpcError), Fault> {
        let response = self.unless_it_wants_a_sign_in(response).await?;
        // A tool that has run may fail with the same status. It cannot make a ping fail too.
        if let Some(post) = in_session.filter(|_| response.denies_session())
            && self.is_forgotten(post).await
        {
            return Err(self.fatal(Fault::SessionExpired));
        }
        if response.status == StatusCode::UNAUTHORIZED {
            return Err(self.fatal(response.into_fault().await));
        }
        match id.and_then(|id| response.answer_to(&id).map(|error| (id, error))) {
            Some(answer) => Ok(answer),
            None => Err(response.into_fault().await),
        }
    }

    /// For an error status that cannot be the answer to a message.
    pub(in crate::back) async fn fault_in(&self, response: Response) -> Fault {
        match self.unless_it_wants_a_sign_in(response).await {
            Ok(response) => response.into_fault().await,
            Err(fault) => fault,
        }
    }

    async fn unless_it_wants_a_sign_in(&self, mut response: Response) -> Result<ErrorResponse, Fault> {
        let (status, sent) = (response.status(), response.extensions_mut().remove().map(|SentToken(token)| token));
        if let Some(sign_in) = self.tokens.as_ref().and_then(TokenSource::sign_in)
            && let Some(advice) = sign_in.advice_on(status, response.headers(), sent.as_ref()).await
        {
            // What needs no sign-in, or less scope, may go on working.
            let is_over = status == StatusCode::UNAUTHORIZED && sent.is_some();
            return Err(if is_over { self.fatal(Fault::NotSent(advice)) } else { Fault::NotSent(advice) });
        }
        Ok(ErrorResponse::read(response).await)
    }

    /// Whether the server disowns the session of this empty POST.
    pub(in crate::back) async fn is_forgotten(&self, in_session: RequestBuilder) -> bool {
        let ping = json!({"jsonrpc": "2.0", "id": format!("ping-{}", rand::random::<u64>()), "method": "ping"});
        match self.send(in_session.json(&ping)).await {
            Ok(response) if response.status().is_client_error() => ErrorResponse::read(response).await.denies_session(),
            _ => false,
        }
    }
}

/// Only a redirect that keeps the method and the origin has one, so no credential leaves the origin.
fn redirect_target(request: &Request, response: &Response) -> Option<Url> {
    let keeps_method = match response.status().as_u16() {
        307 | 308 => true,
        301..=303 => request.method() == Method::GET,
        _ => false,
    };
    let location = keeps_method.then(|| response.headers().get(LOCATION)).flatten()?;
    let target = request.url().join(str::from_utf8(location.as_bytes()).ok()?).ok()?;
    (target.origin() == request.url().origin()).then_some(target)
}

fn headers_of(exchange: &Exchange) -> HeaderMap {
    let mut headers = HeaderMap::from_iter(exchange.options.headers.iter().cloned());
    let traceparent = exchange.options.client.as_ref().and_then(|client| client.meta.text(Key::Traceparent));
    if let Some(Ok(value)) =
        exchange.options.traceparent.as_deref().or(traceparent.as_deref()).map(HeaderValue::from_str)
    {
        headers.insert("traceparent", value);
    }
    headers
}
