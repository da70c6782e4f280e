//! `audit keygen`: makes a key for signing audit records.

use serde_json::json;

use crate::audit::Signer;
use crate::cli::shared::output::{self, say};
use crate::support::error::Result;

/// Make a key for audit.signing_key_env, and print it as lines for an environment file
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp audit keygen")]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let signer = Signer::generate();
    let (secret, public_key) = (signer.signing_key(), signer.public_key());
    if args.json {
        return output::json(&json!({"signing_key": secret.expose(), "public_key": public_key}));
    }
    say!("# Secret. Give it to the gateway, and set audit.signing_key_env: GATEWAY_KEY");
    say!("GATEWAY_KEY={}", secret.expose());
    say!("# Not secret. Give it to whoever runs: reeflex-mcp audit verify --public-key");
    say!("GATEWAY_PUBLIC_KEY={public_key}");
    Ok(())
}
