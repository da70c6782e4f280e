//! Gathers what the rules need to know about a call's surroundings: the workspace, our processes and the caller's groups.

use std::sync::Arc;

use super::{Front, Runtime, Snapshot, workspace};
use crate::back::Urgency;
use crate::config::Config;
use crate::hook::Scene;
use crate::model::{Caller, Client};
use crate::rules::Workspace;
use crate::support::neighbours::Neighbours;

impl Runtime {
    /// The first ordinary call fixes the default workspace. A stop does not wait for that, since it may ask the client.
    pub(crate) async fn scene(&self, snapshot: &Snapshot, caller: &Caller, client: &Client, urgency: Urgency) -> Scene {
        let config = &snapshot.config;
        let has_default =
            !config.rulebook.is_empty() && config.workspace.is_none() && matches!(self.front(), Front::Stdio);
        if has_default && urgency == Urgency::Ordinary {
            self.default_workspace.get_or_init(|| self.find_default_workspace(config, client)).await;
        }
        let mut around = snapshot.around.clone();
        if let Some(found) = self.default_workspace.get().filter(|_| config.workspace.is_none()) {
            around.workspace = found.clone();
        }
        around.neighbours = self.neighbours();
        around.groups = caller.groups.clone();
        Scene {
            rulebook: config.rulebook.clone(),
            around,
            mode: config.mode,
            has_custom_policy: snapshot.has_custom_policy,
        }
    }

    async fn find_default_workspace(&self, config: &Config, client: &Client) -> Arc<Workspace> {
        let found = workspace::by_default(config, workspace::roots_of(client).await);
        tracing::info!("the workspace is {:?}; `workspace:` in the config sets another", found.roots);
        if let Some(presence) = self.presence.get() {
            presence.set_default_workspace(&found.roots);
        }
        Arc::new(found)
    }

    /// Our live processes, this one included. It reads no file, so a call can afford it.
    fn neighbours(&self) -> Arc<Neighbours> {
        match self.presence.get() {
            Some(presence) => presence.neighbours(),
            None => Arc::new(Neighbours::of([(std::process::id(), None)])),
        }
    }
}
