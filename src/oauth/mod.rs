//! OAuth on both sides: checking callers' JWTs, and getting tokens for upstreams.

mod claims;
mod client_credentials;
mod code_flow;
mod discovery;
mod grant;
mod http;
mod jwks;
mod jwt;
pub(crate) mod login;
mod oidc;
mod token_endpoint;
mod token_source;

pub(crate) use grant::CallerToken;
pub(crate) use jwt::{JwtError, JwtVerifier};
pub(crate) use oidc::{OidcClient, Prompt, SignInProofs};
pub(crate) use token_source::TokenSource;

#[cfg(test)]
mod tests;
