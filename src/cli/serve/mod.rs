//! `reeflex-mcp` with no subcommand: the gateway itself.

mod answers;

use std::process::ExitCode;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use self::answers::answer_requests;
use super::shared::signals::{Signal, Signals};
use crate::config::{Address, CONFIG_FILE, Config, Transport};
use crate::front::{self, http::Bind};
use crate::hook::Obligations;
use crate::registry::{Record, Registration};
use crate::runtime::{Front, Runtime};
use crate::support::error::Result;
use crate::support::log::{LogFormat, NeverBlock};
use crate::support::spawn::spawn;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The config file [default: REEFLEX_MCP_CONFIG, or ./reeflex-mcp.yaml]
    #[arg(long, value_name = "FILE")]
    config: Option<std::path::PathBuf>,
    #[command(flatten)]
    pub listening: ListenFlags,
}

#[derive(Debug, clap::Args)]
pub(super) struct ListenFlags {
    /// How clients reach the gateway [default: REEFLEX_MCP_TRANSPORT, or stdio]
    #[arg(long)]
    transport: Option<Transport>,
    /// The address to listen on, over HTTP [default: REEFLEX_MCP_HOST, or 127.0.0.1]
    #[arg(long)]
    host: Option<String>,
    /// The port to listen on, over HTTP [default: REEFLEX_MCP_PORT, or 8000]
    #[arg(long)]
    port: Option<u16>,
    /// The form of the log on stderr
    #[arg(long, value_enum, default_value_t)]
    pub log_format: LogFormat,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let config = Config::load(Config::named_path(args.config.as_deref()).unwrap_or_else(|| CONFIG_FILE.into()))?;
    // On a thread of its own, so that a slow disk cannot delay the start.
    std::thread::spawn(|| crate::lifecycle::drift_lines().iter().for_each(|line| tracing::info!("DRIFT: {line}")));
    serve(config, args.listening).await
}

pub(super) async fn serve(config: Config, listening: ListenFlags) -> Result<ExitCode> {
    let (transport, address) =
        (Transport::resolve(listening.transport)?, Address::resolve(listening.host, listening.port)?);
    let bind = if transport == Transport::Stdio { None } else { Some(Bind::resolve(address).await?) };
    let _log = NeverBlock::begin();
    // Before any child exists, so that no signal can end us without ending it.
    let signals = Signals::new()?;
    spawn(crate::support::platform::collect_orphans());
    // Before the boot, which may be slow, so that an `enforce` meanwhile still finds us.
    let mut registration = Registration::begin(config.state_dir(), Record::of_gateway(&config, transport));
    let runtime =
        Runtime::start(config, bind.as_ref().map_or(Front::Stdio, Bind::front), Obligations::default()).await?;
    runtime.set_presence(registration.presence.clone());
    log_boot(&runtime, transport);
    let stop = CancellationToken::new();
    let front = async {
        match bind {
            Some(bind) => front::http::serve(&runtime, bind, &stop).await,
            None => front::stdio::serve(&runtime, &stop).await,
        }
    };
    let outcome = tokio::select! {
        outcome = front => outcome,
        () = obey(signals, &runtime, &stop) => Ok(()),
        () = answer_requests(&mut registration.requests, &runtime) => Ok(()),
    };
    runtime.shut_down().await;
    outcome.map(|()| ExitCode::SUCCESS)
}

fn log_boot(runtime: &Runtime, transport: Transport) {
    let snapshot = runtime.snapshot();
    let Config { mode, mode_source, core, path, .. } = &snapshot.config;
    let path = path.as_ref().map_or_else(|| "none".to_owned(), |path| path.display().to_string());
    let (transport, upstreams) = (transport.as_str(), snapshot.upstream_names());
    tracing::info!(
        "mode={mode} transport={transport} upstreams={upstreams} config={path} core={core} (mode set by {mode_source})"
    );
    if matches!(core, crate::config::CoreConfig::Remote(settings) if !settings.verify_tls) {
        tracing::warn!("REEFLEX_VERIFY_SSL is off, so anyone on the way to core can forge its verdicts");
    }
}

/// Returns on the second request to stop, which waits for no call.
async fn obey(mut signals: Signals, runtime: &Arc<Runtime>, stop: &CancellationToken) {
    loop {
        match signals.next().await {
            Signal::Reload => {
                let runtime = runtime.clone();
                spawn(async move { runtime.reload().await.map(drop) });
            }
            Signal::Stop if stop.is_cancelled() => return,
            Signal::Stop => {
                tracing::info!("stopping, once the calls in flight have ended");
                stop.cancel();
            }
        }
    }
}
