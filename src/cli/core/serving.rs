//! A served core's life: it opens, reloads its policy on SIGHUP, and drains on SIGTERM.

use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::signals::{Signal, Signals};
use crate::config::{LocalCoreSection, environment, state_folder};
use crate::local_core::server::{self, Admission};
use crate::local_core::{LocalCore, Settings};
use crate::registry::{Record, Registration, Role};
use crate::runtime::open_core::bundled;
use crate::runtime::reload::CoreSetup;
use crate::support::error::{Context, Error, Result};

pub(super) struct Served {
    core: Arc<LocalCore>,
    /// The file that was found at the start, so that one which has gone since is an error and not the base policy.
    config: Option<ConfigFlag>,
    state_dir: Result<PathBuf>,
    in_force: Arc<Mutex<CoreSetup>>,
    signals: Signals,
}

impl Served {
    pub(super) fn open(flag: &ConfigFlag) -> Result<Self> {
        let config = flag.find()?.map(|path| ConfigFlag { config: Some(path) });
        let setup = CoreSetup::read(settings(config.as_ref())?);
        let core = Arc::new(LocalCore::open(setup.settings.clone())?);
        let state_dir = setup.settings.state_dir.clone();
        Ok(Self { core, config, state_dir, in_force: Arc::new(Mutex::new(setup)), signals: Signals::new()? })
    }

    pub(super) fn announce(&self, socket: &TcpListener) -> Result<()> {
        tell(&format!("core listening on http://{}", socket.local_addr().context("cannot read the bound address")?));
        Ok(())
    }

    pub(super) async fn serve(mut self, socket: TcpListener, admission: Admission) -> Result<()> {
        let port = socket.local_addr().context("cannot read the bound address")?.port();
        let (_registration, stop) = (
            Registration::begin(self.state_dir.clone(), Record::of_listener(Role::Core, port)),
            CancellationToken::new(),
        );
        let mut serving = pin!(server::serve(socket, server::router(self.core.clone(), admission), stop.clone()));
        loop {
            tokio::select! {
                () = &mut serving => return Ok(()),
                signal = self.signals.next() => match signal {
                    Signal::Reload => self.reload(),
                    // What was answered is stored already, so a second signal need not wait.
                    Signal::Stop if stop.is_cancelled() => return Ok(()),
                    Signal::Stop => {
                        tell("core is draining");
                        stop.cancel();
                    }
                },
            }
        }
    }

    /// On another thread, since it waits for the files to be still.
    fn reload(&self) {
        let (core, config, in_force) = (self.core.clone(), self.config.clone(), self.in_force.clone());
        tokio::task::spawn_blocking(move || {
            if let Err(error) = reload(&core, config.as_ref(), &mut in_force.lock()) {
                tracing::error!(hint = error.hint(), "core keeps its old policy: {error}");
            }
        });
    }
}

fn reload(core: &LocalCore, config: Option<&ConfigFlag>, in_force: &mut CoreSetup) -> Result<()> {
    let (new, weakened) = in_force.read_again(config.and_then(|flag| flag.config.as_deref()), || settings(config))?;
    // A file whose save was broken off looks just like this.
    if in_force.settings.policy_dir.is_some() && new.settings.policy_dir.is_none() {
        return Err(Error::new("the config no longer names a policy_dir")
            .with_hint("to go back to the base policy, restart the core"));
    }
    core.reload(new.settings.clone())?;
    weakened.iter().for_each(|change| tracing::warn!("this reload weakens the core: {change}"));
    let policy = new.settings.policy_dir.as_ref().map(|folder| format!("the policy in {}", folder.display()));
    tell(&format!("core reloaded, with {}", policy.as_deref().unwrap_or("the base policy")));
    *in_force = new;
    Ok(())
}

fn settings(config: Option<&ConfigFlag>) -> Result<Settings> {
    let mut section = LocalCoreSection::default();
    if let Some((path, file)) = config.map(ConfigFlag::read_unvalidated).transpose()?.flatten() {
        section = file.core_settings();
        section.state_dir = state_folder::named_in(&path);
        section.policy_dir = section.policy_dir.map(|folder| path.parent().unwrap_or(&path).join(folder));
    }
    // Any gateway can claim a profile, so only this core's own operator can say that it counts.
    bundled::settings(&LocalCoreSection { profile: environment::parsed("REEFLEX_PROFILE")?, ..section })
}

/// This command's log shows only warnings.
fn tell(news: &str) {
    let _ = writeln!(std::io::stderr(), "[reeflex-mcp] {news}");
}
