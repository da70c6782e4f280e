//! A real gateway process between a real client and a real server, on scratch data: for `demo` and `check`.

mod notes_server;

use std::process::Stdio;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

pub(crate) use notes_server::serve_notes;

use crate::support::error::{Context, Error, Result};

const NOTES: &str = "notes";
const CALL_LOG: &str = "rehearsal-calls.log";
const GATEWAY_LOG: &str = "gateway.log";
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// A scratch folder, with a config in enforce mode whose one upstream is `notes`, in production.
pub(crate) struct Stage(tempfile::TempDir);

impl Stage {
    pub(crate) fn new(notes: &[(String, &str)]) -> Result<Self> {
        let stage = Self(tempfile::tempdir().context("cannot make a scratch folder")?);
        let program = std::env::current_exe().context("cannot find this program")?;
        let upstream = json!({
            "name": "notes",
            "command": [program.to_string_lossy().replace("${", "$${"), "rehearsal-server"],
            "target": {"system": "notes", "environment": "production"},
        });
        let config = json!({"mode": "enforce", "upstreams": [upstream]}).to_string();
        let lay_out = || {
            let folder = stage.0.path();
            std::fs::create_dir(folder.join(NOTES))?;
            notes.iter().try_for_each(|(name, text)| std::fs::write(folder.join(NOTES).join(name), text))?;
            std::fs::write(folder.join(CALL_LOG), "")?;
            std::fs::write(folder.join("reeflex-mcp.yaml"), config)
        };
        lay_out().context("cannot write the scratch data")?;
        Ok(stage)
    }

    /// This program, cut off from the user's own settings and holds.
    pub(crate) fn command(&self, core: &str) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe().context("cannot find this program")?);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("REEFLEX_")) {
            command.env_remove(name);
        }
        command.env("REEFLEX_CORE_URL", core).env("REEFLEX_MCP_STATE_DIR", self.0.path().join("state"));
        command.current_dir(self.0.path()).kill_on_drop(true);
        Ok(command)
    }

    pub(crate) async fn start_gateway(&self, core: &str) -> Result<Agent> {
        let log = std::fs::File::create(self.0.path().join(GATEWAY_LOG)).context("cannot write the gateway's log")?;
        let gateway = self.command(core)?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn();
        let mut gateway = gateway.context("cannot start the gateway")?;
        let pipes = gateway
            .stdout
            .take()
            .zip(gateway.stdin.take())
            .ok_or_else(|| Error::new("cannot open the gateway's pipes"))?;
        let client = ()
            .serve(pipes)
            .await
            .map_err(|_| Error::new(format!("the gateway did not start: {}", self.read(GATEWAY_LOG).trim())))?;
        Ok(Agent { client, gateway })
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap_or_default()
    }

    /// The tools that have reached the server, by its own log.
    pub(crate) fn calls_received(&self) -> Vec<String> {
        self.read(CALL_LOG).lines().map(str::to_owned).collect()
    }

    pub(crate) fn notes_left(&self) -> usize {
        std::fs::read_dir(self.0.path().join(NOTES)).map_or(0, Iterator::count)
    }
}

/// An MCP client, with the gateway that it started.
pub(crate) struct Agent {
    client: RunningService<RoleClient, ()>,
    gateway: Child,
}

pub(crate) struct Answer(CallToolResult);

impl Agent {
    pub(crate) async fn call(&self, tool: &str, arguments: &Value) -> Result<Answer> {
        let mut call = CallToolRequestParams::new(format!("notes__{tool}"));
        call.arguments = arguments.as_object().cloned();
        self.client.call_tool(call).await.map(Answer).context(format_args!("{tool} got no answer"))
    }

    pub(crate) async fn leave(mut self) -> Result<()> {
        self.client.cancel().await.context("cannot close the client")?;
        self.gateway.wait().await.map(drop).context("the gateway did not stop")
    }
}

impl Answer {
    pub(crate) fn is_error(&self) -> bool {
        self.0.is_error == Some(true)
    }

    pub(crate) fn text(&self) -> &str {
        self.0.content.first().and_then(|block| block.as_text()).map_or("", |block| &block.text)
    }

    #[cfg(feature = "local-core")]
    pub(crate) fn hold_id(&self) -> Option<&str> {
        self.0.meta.as_ref()?.get("hold_id")?.as_str()
    }
}

/// Fails with `otherwise` unless the step went as it should.
pub(crate) fn expect(as_it_should_be: bool, otherwise: impl Into<String>) -> Result<()> {
    if as_it_should_be { Ok(()) } else { Err(Error::new(otherwise)) }
}

pub(crate) async fn within_time_limit(steps: impl Future<Output = Result<()>>) -> Result<()> {
    let too_slow = |_| Error::new(format!("it did not finish within {} seconds", TIME_LIMIT.as_secs()));
    tokio::time::timeout(TIME_LIMIT, steps).await.map_err(too_slow)?
}
