//! One test's config, environment and core, and the gateways that it starts on them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Client, Finished, Gateway, Hello, Scratch, StandInCore, Upstream, Via};

pub struct Lab {
    pub scratch: Scratch,
    pub core: StandInCore,
    /// Enforce, on `core`. It is written out whenever the binary is started.
    pub config: Value,
    pub env: BTreeMap<&'static str, String>,
}

impl Lab {
    pub async fn new() -> Self {
        let core = StandInCore::start().await;
        let config = json!({"mode": "enforce", "core": core.url, "upstreams": []});
        Self { scratch: Scratch::new(), core, config, env: BTreeMap::new() }
    }

    /// A lab with one upstream, named `up`.
    pub async fn with_upstream(back: Via) -> (Self, Upstream) {
        let mut lab = Self::new().await;
        let upstream = lab.add_upstream("up", back).await;
        (lab, upstream)
    }

    /// The same, over HTTP, with `core: local`.
    pub async fn on_bundled_core() -> (Self, Upstream) {
        let (mut lab, upstream) = Self::with_upstream(Via::Http).await;
        lab.config["core"] = "local".into();
        (lab, upstream)
    }

    /// Its system is its name, and its environment is production.
    pub async fn add_upstream(&mut self, name: &str, back: Via) -> Upstream {
        let upstream = Upstream::start(back).await;
        self.config["upstreams"].as_array_mut().unwrap().push(upstream.entry(name));
        upstream
    }

    /// The first upstream's entry in the config.
    pub fn entry(&mut self) -> &mut Value {
        &mut self.config["upstreams"][0]
    }

    pub fn map(&mut self, system: &str, yaml: &str) {
        self.scratch.write(format!("mappings/{system}.yaml"), yaml);
        self.config["mappings_dir"] = "mappings".into();
    }

    /// The latest that the stand-in core was sent.
    pub fn last_envelope(&self) -> Value {
        self.core.envelopes.all().pop().unwrap()
    }

    pub fn write_config(&self) {
        self.scratch.write("reeflex-mcp.yaml", serde_json::to_string_pretty(&self.config).unwrap());
    }

    pub fn command(&self, args: &[&str]) -> tokio::process::Command {
        self.write_config();
        let mut command = tokio::process::Command::from(self.scratch.command(args));
        command.envs(&self.env).kill_on_drop(true);
        command
    }

    /// Runs a command to its end, while this test's servers go on serving.
    pub async fn run(&self, args: &[&str]) -> Finished {
        super::patiently(self.command(args).output()).await.unwrap().into()
    }

    pub fn start(&self, front: Via) -> Gateway {
        Gateway::start(self.command(&[]), front)
    }

    /// A new gateway, with a client that has shaken hands.
    pub async fn connect(&self, front: Via) -> (Gateway, Client) {
        let mut gateway = self.start(front);
        let client = gateway.client(Hello::default()).await;
        (gateway, client)
    }
}
