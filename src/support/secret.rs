//! A credential, which cannot be printed by accident.

use std::fmt;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    /// The variable's value without surrounding space. A blank one counts as unset.
    pub(crate) fn from_env(name: &str) -> Option<Self> {
        let value = std::env::var(name).ok()?;
        Some(Self::new(value.trim())).filter(|secret| !secret.0.is_empty())
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    /// Compares in constant time. Hashing first hides the length too.
    pub(crate) fn matches(&self, presented: &str) -> bool {
        Sha256::digest(&self.0).as_slice().ct_eq(Sha256::digest(presented).as_slice()).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// The token of a request's `Authorization: Bearer` header.
pub(crate) fn bearer(headers: &http::HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(http::header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// 32 random hex digits, for nonces, ids and tokens.
pub(crate) fn random_hex() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// Whether an argument or variable of this name is likely to hold a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    const ANYWHERE: [&str; 17] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "apikey",
        "accesskey",
        "privatekey",
        "signingkey",
        "encryptionkey",
        "masterkey",
        "sessionkey",
        "sshkey",
        "subscriptionkey",
        "authorization",
        "credential",
        "cookie",
        "connectionstring",
    ];
    const WORDS: [&str; 10] = ["auth", "bearer", "cvc", "cvv", "jwt", "otp", "pass", "pat", "pwd", "totp"];
    // `max_tokens` and `token_count` are about something else.
    const QUANTITIES: [&str; 5] = ["max", "count", "counts", "limit", "total"];
    let is_one_word = |left: &u8, right: &u8| matches!((left, right), (b'A'..=b'Z', b'A'..=b'Z') | (b'A'..=b'Z' | b'a'..=b'z', b'a'..=b'z'));
    let has_word = |list: &[&str]| {
        name.as_bytes()
            .chunk_by(is_one_word)
            .any(|word| list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
    };
    let letters: String =
        name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect();
    letters.ends_with("token")
        || letters.contains("token") && !letters.contains("tokenize") && !has_word(&QUANTITIES)
        || ANYWHERE.iter().any(|part| letters.contains(part))
        || has_word(&WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_secret_names_in_every_naming_style() {
        let secret = "basicAuth dbPass githubPAT DB_PWD account_tokens service_account_token_value ssh_key X-Api-Key";
        let plain = "max_tokens maxTokens token_count tokenizer author key passenger PATH";
        for (names, expected) in [(secret, true), (plain, false)] {
            names.split(' ').for_each(|name| assert_eq!(is_secret_name(name), expected, "{name}"));
        }
    }
}
