//! `--gateway-url` and `--no-reload`: telling running gateways that `add` or `import` has changed their file.

use std::path::PathBuf;

use url::Url;

use super::notices::{complain, warn};
use super::output::say;
use super::reloading::reload_all;
use crate::lifecycle::{Gateways, running};
use crate::registry::Running;
use crate::support::error::Result;
use crate::support::text::escape;

#[derive(Debug, Default, clap::Args)]
pub(crate) struct ReloadFlags {
    /// An HTTP gateway to reload, beside this user's own [default: REEFLEX_MCP_HOST and REEFLEX_MCP_PORT]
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

    /// Reloads this user's gateways of `configs`, and the one at `url`, which may be in a container or another user's.
    /// The files have changed either way, so a failure is only reported.
    pub(crate) async fn reload(&self, url: Option<Url>, configs: &[PathBuf]) {
        let Some(url) = url else { return say!("Run `reeflex-mcp reload`, or restart the client, to use it.") };
        let gateways = Gateways::find(configs.first().map(PathBuf::as_path));
        let mut own: Vec<_> = configs.iter().flat_map(|config| gateways.running(Some(config.as_path()))).collect();
        let is_url_named = self.gateway_url.is_some();
        if is_url_named {
            own.retain(|gateway| !listens_at(gateway, &url));
        }
        let results = reload_all(&own).await;
        results.iter().for_each(|result| result.show("WARNING"));
        if results.iter().any(|result| !result.reloaded || !result.upstreams.failed.is_empty()) {
            say!("If the server needs a variable that the gateway was not started with, restart the client.");
        }
        if own.iter().any(|gateway| listens_at(gateway, &url)) {
            return;
        }
        match running::reload(&url, !is_url_named).await {
            Ok(Some(reloaded)) => {
                let added = if reloaded.added.is_empty() { "nothing new".into() } else { reloaded.added.join(", ") };
                say!("Reloaded the gateway, which connected {}.", escape(&added));
                reloaded.weakened.iter().for_each(|change| warn(&format!("this weakens the gateway: {change}")));
                for failure in reloaded.failed {
                    warn(&format!("the gateway cannot connect '{}': {}", failure.name, failure.error));
                }
            }
            Ok(None) if results.is_empty() => {
                let place = url.origin().ascii_serialization();
                say!("No gateway is running with this file or at {place}, so the change applies when one starts.");
            }
            Err(error) if is_url_named || results.is_empty() => complain("WARNING", &error.within("not reloaded")),
            // The address was only a guess, and the file's own gateways have been found.
            Ok(None) | Err(_) => {}
        }
    }
}

fn listens_at(gateway: &Running, url: &Url) -> bool {
    let is_this_machine = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
    is_this_machine && gateway.record.port == url.port_or_known_default()
}
