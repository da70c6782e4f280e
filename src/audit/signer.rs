//! The Ed25519 key that signs envelopes and audit records.

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use crate::support::error::{Error, Result};
use crate::support::secret::Secret;

const SIGNATURE_PREFIX: &str = "ed25519:";

pub(crate) struct Signer {
    key: Ed25519KeyPair,
    seed: Secret,
    public_key: String,
}

impl Signer {
    /// Takes the key from the named variable, or makes one for this process. Logs the public half.
    pub(crate) fn new(signing_key_env: Option<&str>) -> Result<Self> {
        let signer = signing_key_env.map_or_else(|| Ok(Self::generate()), Self::from_env)?;
        let origin = signing_key_env.map_or("made for this process".into(), |name| format!("from {name}"));
        tracing::info!("signing with Ed25519 public key {} ({origin})", signer.public_key);
        Ok(signer)
    }

    pub(crate) fn generate() -> Self {
        Self::from_seed(rand::random())
    }

    fn from_env(name: &str) -> Result<Self> {
        let refuse = |fault| {
            Error::new(format!("audit.signing_key_env: {name} {fault}"))
                .with_hint(format!("set {name} to a signing key from `reeflex-mcp audit keygen`"))
        };
        let value = Secret::from_env(name).ok_or_else(|| refuse("is not set"))?;
        from_hex(value.expose()).map(Self::from_seed).ok_or_else(|| refuse("does not hold a key of 64 hex digits"))
    }

    fn from_seed(seed: [u8; 32]) -> Self {
        #[expect(clippy::expect_used, reason = "only the length of a seed can be wrong")]
        let key = Ed25519KeyPair::from_seed_unchecked(&seed).expect("any 32 bytes are a key");
        Self { public_key: hex::encode(key.public_key()), seed: Secret::new(hex::encode(seed)), key }
    }

    pub(crate) fn public_key(&self) -> &str {
        &self.public_key
    }

    /// The key as `signing_key_env` takes it.
    pub(crate) fn signing_key(&self) -> Secret {
        self.seed.clone()
    }

    pub(crate) fn sign(&self, message: &[u8]) -> String {
        [SIGNATURE_PREFIX, &hex::encode(self.key.sign(message).as_ref())].concat()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PublicKey([u8; 32]);

impl PublicKey {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        from_hex(text.trim()).map(Self)
    }

    /// Whether `signature` is this key's, spelt exactly as [`Signer`] spells it.
    pub(super) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        let digits = signature.strip_prefix(SIGNATURE_PREFIX.as_bytes());
        let bytes = digits.filter(|digits| !digits.iter().any(u8::is_ascii_uppercase)).and_then(from_hex);
        bytes.is_some_and(|bytes: [u8; 64]| UnparsedPublicKey::new(&ED25519, self.0).verify(message, &bytes).is_ok())
    }
}

fn from_hex<const N: usize>(digits: impl AsRef<[u8]>) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    // The length rules out a leading `0x`, which the decoder would pass over.
    (digits.as_ref().len() == 2 * N && hex::decode_to_slice(digits, &mut bytes).is_ok()).then_some(bytes)
}
