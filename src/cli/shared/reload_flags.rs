//! `--gateway-url` and `--no-reload`: telling a running gateway that its file has changed.

use url::Url;

use super::notices::{complain, warn};
use super::output::say;
use crate::lifecycle::running;
use crate::support::error::Result;
use crate::support::text::escape;

#[derive(Debug, Default, clap::Args)]
pub(crate) struct ReloadFlags {
    /// The running HTTP gateway to reload [default: REEFLEX_MCP_HOST and REEFLEX_MCP_PORT]
    #[arg(long, value_name = "URL")]
    pub gateway_url: Option<String>,
    /// Only edit the file
    #[arg(long)]
    pub no_reload: bool,
}

impl ReloadFlags {
    /// Checked before anything is written.
    pub(crate) fn url(&self) -> Result<Option<Url>> {
        (!self.no_reload).then(|| running::reload_url(self.gateway_url.as_deref())).transpose()
    }
}

/// The file has changed either way, so a failure is only reported.
pub(crate) async fn reload(url: Option<Url>) {
    let Some(url) = url else { return say!("Restart the client, or reload the gateway, to use it.") };
    match running::reload(&url).await {
        Ok(reloaded) => {
            let added = if reloaded.added.is_empty() { "nothing new".into() } else { reloaded.added.join(", ") };
            say!("Reloaded the gateway, which connected {}.", escape(&added));
            for failure in reloaded.failed {
                warn(&format!("the gateway cannot connect '{}': {}", failure.name, failure.error));
            }
        }
        Err(error) => complain("WARNING", &error.within("not reloaded")),
    }
}
