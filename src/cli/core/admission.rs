//! The served core's tokens and limits, from reeflex-core's variables.

use std::num::NonZeroUsize;

use crate::cli::shared::resolver_tokens;
use crate::config::environment;
use crate::local_core::server::Admission;
use crate::support::error::{Error, Result};
use crate::support::scalars::Switch;
use crate::support::secret::Secret;

pub(super) fn from_env() -> Result<Admission> {
    let token = Secret::from_env("REEFLEX_AUTH_TOKEN");
    let resolvers = resolver_tokens::from_env()?;
    for (resolver_token, owner) in &resolvers {
        if [resolver_token.expose(), &owner.kind, &owner.id].iter().any(|text| text.trim().is_empty()) {
            return Err(Error::new("REEFLEX_RESOLVER_TOKENS has an empty token, type or id")
                .with_hint(format!("write each entry as {}", resolver_tokens::EXAMPLE)));
        }
        if token.as_ref().is_some_and(|token| token.matches(resolver_token.expose())) {
            return Err(Error::new(
                "REEFLEX_AUTH_TOKEN is also a resolver token, so a gateway could approve its own calls",
            )
            .with_hint(format!("give {} a token of their own in REEFLEX_RESOLVER_TOKENS", owner.id)));
        }
    }
    let console_token = Secret::from_env("REEFLEX_CONSOLE_TOKEN");
    let mut others = token.iter().chain(resolvers.iter().map(|(token, _)| token)).map(Secret::expose);
    if console_token.as_ref().is_some_and(|console| others.any(|other| console.matches(other))) {
        return Err(Error::new(
            "REEFLEX_CONSOLE_TOKEN is also a gateway's or a resolver's token, whose holder could approve in any name",
        )
        .with_hint("give the console a random token of its own"));
    }
    Ok(Admission {
        token,
        console_token,
        resolvers,
        require_verified_approver: environment::parsed("REEFLEX_REQUIRE_VERIFIED_APPROVER")?
            .is_none_or(|Switch(on)| on),
        max_body_bytes: environment::parsed("REEFLEX_MAX_BODY_BYTES")?.map_or(256 << 10, NonZeroUsize::get),
    })
}
