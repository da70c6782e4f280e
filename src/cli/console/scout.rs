//! Keeps the console's list of cores up with the gateways that come and go.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

#[cfg(feature = "local-core")]
use super::bundled::Bundled;
use crate::approver::console::{Deciders, Look, Scene, Scout, Source};
use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::cores::{CoreChoice, Cores, FreezeReach};
use crate::config::CoreConfig;
use crate::decision::canonical::sha256;
use crate::lifecycle::{Gateways, real_path};
use crate::registry::Folder;
use crate::support::error::{Error, Result};
use crate::support::text::clip;

pub(super) struct CoreScout {
    flag: ConfigFlag,
    approver: Option<String>,
    /// None is dropped, since holds outlive the gateway that raised them.
    known: IndexMap<String, OpenCore>,
    /// The state folders and config files of those cores.
    files: IndexSet<PathBuf>,
}

struct OpenCore {
    source: Source,
    #[cfg(feature = "local-core")]
    bundled: Option<std::sync::Arc<Bundled>>,
}

impl CoreScout {
    /// Fails only for a core that the user chose, or for the only one.
    pub(super) fn start(flag: ConfigFlag, approver: Option<String>) -> Result<Self> {
        let cores = Cores::find(&flag)?;
        let mut scout = Self { flag, approver, known: IndexMap::new(), files: IndexSet::new() };
        for choice in &cores.choices {
            if choice.is_chosen || cores.choices.len() == 1 {
                choice.approver(scout.approver.clone())?;
                choice.open()?;
            }
            if let Ok(known) = scout.open(choice) {
                scout.known.insert(key(choice), known);
            }
        }
        Ok(scout)
    }

    fn open(&self, choice: &CoreChoice) -> Result<OpenCore> {
        let deciders = Deciders::Owner(choice.approver(self.approver.clone()));
        let source = |core, controls| Source { key: key(choice), name: choice.describe(), core, deciders, controls };
        #[cfg(feature = "local-core")]
        if choice.core == CoreConfig::Local {
            let bundled = std::sync::Arc::new(Bundled::open(choice)?);
            return Ok(OpenCore {
                source: source(bundled.core.clone(), Some(bundled.clone())),
                bundled: Some(bundled),
            });
        }
        Ok(OpenCore {
            source: source(choice.open()?, None),
            #[cfg(feature = "local-core")]
            bundled: None,
        })
    }

    fn follow(&mut self, choice: &CoreChoice) -> Result<()> {
        let key = key(choice);
        let folders = choice.state_dir.iter().flat_map(|state_dir| [state_dir.clone(), Folder::path_in(state_dir)]);
        self.files.extend(folders.chain(choice.configs.iter().cloned()));
        if !self.known.contains_key(&key) {
            // This shell's tokens were meant for the cores that there were when it started the console.
            if choice.core != CoreConfig::Local {
                return Err(Error::new(format!("a gateway asks {}, whose holds are not shown", choice.describe()))
                    .with_hint("start the console again to see them"));
            }
            self.known.insert(key.clone(), self.open(choice)?);
        }
        #[cfg(feature = "local-core")]
        if let Some(bundled) = self.known.get(&key).and_then(|known| known.bundled.as_ref()) {
            bundled.read_limits(&choice.configs);
        }
        Ok(())
    }
}

impl Scout for CoreScout {
    fn look(&mut self, look: Look) -> Scene {
        let named = self.flag.config.as_deref();
        let gateways = if look == Look::Thorough { Gateways::find(named) } else { Gateways::find_at_once(named) };
        let mut scene = Scene { warnings: gateways.unreadable.clone(), ..Scene::default() };
        match Cores::of(&self.flag, &gateways) {
            Ok(cores) => {
                scene.freeze_gaps = FreezeReach::of(&self.flag, &cores, &gateways).gaps();
                for choice in &cores.choices {
                    let Err(error) = self.follow(choice) else { continue };
                    if choice.core == CoreConfig::Local {
                        scene.freeze_gaps.push(format!("a bundled core cannot be opened: {error}"));
                    }
                    scene.warnings.push(error);
                }
                scene.warnings.extend(cores.unreadable);
            }
            Err(error) => {
                scene.freeze_gaps.push(format!("your gateways cannot be listed: {error}"));
                scene.warnings.push(error);
            }
        }
        scene.freeze_gaps.extend(gateways.unreadable.iter().map(|error| format!("a gateway may be missed: {error}")));
        scene.sources = self.known.values().map(|known| known.source.clone()).collect();
        scene.watched = self.files.iter().filter(|path| path.exists()).cloned().collect();
        // Of two ways to one hold, the first is used.
        scene.sources.sort_by_key(|source| matches!(source.deciders, Deciders::Owner(Err(_))));
        scene
    }
}

pub(super) fn key(choice: &CoreChoice) -> String {
    let place = match (&choice.core, &choice.state_dir) {
        (CoreConfig::Remote(settings), _) => settings.url.to_string(),
        (CoreConfig::Local, folder) => folder.iter().map(|folder| real_path(folder).display().to_string()).collect(),
    };
    clip(&sha256(&place), 12).to_owned()
}
