//! Finds the cores of all of this user's gateways, so that the approving commands need no flags.

use std::path::PathBuf;
use std::sync::Arc;

use super::choice::CoreChoice;
use super::leads::{self, Lead};
use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::notices::{complain, warn};
use crate::config::{CoreConfig, environment};
use crate::decision::Core;
use crate::lifecycle::{Gateways, each_once, is_same_file};
use crate::local_core::SQLITE_FILE;
use crate::support::error::{Error, Result};
use crate::support::secret::Secret;
use crate::support::text::escape;

const CORE_URL: &str = "REEFLEX_CORE_URL";

pub(crate) struct Cores {
    /// Never empty, and each once. Any that the user chose come first.
    pub choices: Vec<CoreChoice>,
    /// Why a config file could not tell its core. The bundled one then stands in.
    pub unreadable: Vec<Error>,
    /// The state folders of the running processes that decide on a bundled core.
    in_use: Vec<PathBuf>,
}

impl Cores {
    /// For a command that must not act on a guess: a config that cannot be read is an error, unless there is more to go by.
    pub(crate) fn find(flag: &ConfigFlag) -> Result<Self> {
        let gateways = Gateways::find_at_once(flag.config.as_deref());
        let mut cores = Self::of(flag, &gateways)?;
        let named = flag.named();
        let is_only_a_guess = gateways.running(named.as_deref()).is_empty()
            && cores.unreadable.len() >= cores.choices.iter().map(|choice| choice.configs.len()).sum();
        match cores.unreadable.pop() {
            Some(error) if is_only_a_guess => return Err(error),
            last => last.iter().chain(&cores.unreadable).for_each(|error| complain("WARNING", error)),
        }
        Ok(cores)
    }

    /// Those of the config that is named, or else of every gateway. With no gateway at all, the one that `wrap` would use.
    pub(crate) fn of(flag: &ConfigFlag, gateways: &Gateways) -> Result<Self> {
        let deciding = gateways.processes.iter().filter(|process| process.record.decides());
        let in_use = deciding.map(|process| process.folder.state_dir.clone()).collect();
        let mut cores = Self { choices: Vec::new(), unreadable: Vec::new(), in_use };
        let leads = leads::find(flag, gateways, &mut cores.unreadable);
        let chosen_by_variable = environment::parsed::<String>(CORE_URL)?;
        let mut tokens = Vec::new();
        for lead in leads {
            let core = match &chosen_by_variable {
                Some(location) => CoreConfig::at(location, CORE_URL)?,
                None => match CoreConfig::at(&lead.location, "core") {
                    Ok(core) => core,
                    Err(error) => {
                        cores.unreadable.push(error);
                        CoreConfig::Local
                    }
                },
            };
            let token = lead.token.clone().filter(|_| chosen_by_variable.is_none());
            if cores.add(core, lead, chosen_by_variable.is_some()) {
                tokens.push(token);
            }
        }
        cores.give_tokens(tokens);
        if cores.choices.iter().any(|choice| choice.core == CoreConfig::Local) {
            gateways.other_database_warning().iter().for_each(|warning| warn(warning));
        }
        Ok(cores)
    }

    /// Returns whether it is a new one.
    fn add(&mut self, core: CoreConfig, lead: Lead, is_chosen_by_variable: bool) -> bool {
        let is_same = |known: &&mut CoreChoice| match (&known.core, &core) {
            (CoreConfig::Local, CoreConfig::Local) => match (&known.state_dir, &lead.state_dir) {
                (Ok(one), Ok(other)) => is_same_file(one, other),
                (one, other) => one.is_err() && other.is_err(),
            },
            // A running gateway tells only the origin.
            (CoreConfig::Remote(one), CoreConfig::Remote(other)) => {
                one.url == other.url || one.url.origin() == other.url.origin() && other.url.path() == "/"
            }
            _ => false,
        };
        if let Some(known) = self.choices.iter_mut().find(is_same) {
            known.configs = each_once(known.configs.iter().chain(&lead.config).map(PathBuf::as_path));
            return false;
        }
        let Lead { local, state_dir, config, is_chosen, .. } = lead;
        let is_chosen = is_chosen || is_chosen_by_variable && self.choices.is_empty();
        self.choices.push(CoreChoice { core, local, state_dir, configs: Vec::from_iter(config), is_chosen });
        true
    }

    /// This shell's tokens go only to a core that they can be meant for: the chosen one, or else the only remote one.
    fn give_tokens(&mut self, of_entries: Vec<Option<Secret>>) {
        let remote = self.choices.iter().filter(|choice| choice.core != CoreConfig::Local).count();
        for (index, (choice, of_entry)) in self.choices.iter_mut().zip(of_entries).enumerate() {
            if let CoreConfig::Remote(settings) = &mut choice.core {
                let is_meant = remote == 1 || index == 0 && choice.is_chosen;
                settings.token = settings.token.take().filter(|_| is_meant).or(of_entry);
                settings.approver_token = Secret::from_env("REEFLEX_APPROVER_TOKEN").filter(|_| is_meant);
            }
        }
    }

    /// Does `work` on each core. A failure is only a warning if the user did not choose that core, and another has answered.
    pub(crate) async fn on_each<T>(
        &self,
        mut work: impl AsyncFnMut(&dyn Core) -> Result<T>,
    ) -> Result<Vec<Answered<'_, T>>> {
        let (mut answers, mut failures) = (Vec::new(), Vec::new());
        for choice in &self.choices {
            let answered = async {
                let core = choice.open()?;
                work(&*core).await.map(|outcome| Answered { choice, core, outcome })
            };
            match answered.await {
                Ok(answered) => answers.push(answered),
                Err(error) if choice.is_chosen || error.exit_code() == 2 => return Err(error),
                Err(error) => failures.push((choice, error)),
            }
        }
        let last = failures.pop_if(|_| answers.is_empty());
        failures.into_iter().for_each(|(choice, error)| complain("WARNING", &error.within(choice.describe())));
        last.map_or(Ok(answers), |(_, error)| Err(error))
    }

    /// Whether its database is a file that no running process decides on.
    pub(crate) fn is_idle(&self, choice: &CoreChoice) -> bool {
        choice.sqlite_folder().is_some_and(|folder| !self.in_use.iter().any(|used| is_same_file(used, folder)))
    }

    /// With a bundled core's file, since a command that has opened another than the gateway's would seem to have worked.
    pub(crate) fn describe_one(&self, choice: &CoreChoice) -> String {
        let Some(folder) = choice.sqlite_folder() else { return choice.describe() };
        let file = std::path::absolute(folder).unwrap_or_else(|_| folder.into()).join(SQLITE_FILE);
        let idle = if self.is_idle(choice) { ", which no running gateway uses" } else { "" };
        format!("{} ({}{idle})", choice.describe(), escape(&file.to_string_lossy()))
    }

    pub(crate) fn describe(&self) -> String {
        let names = indexmap::IndexSet::<_>::from_iter(self.choices.iter().map(|choice| self.describe_one(choice)));
        Vec::from_iter(names).join(" or ")
    }
}

pub(crate) struct Answered<'a, T> {
    pub choice: &'a CoreChoice,
    pub core: Arc<dyn Core>,
    pub outcome: T,
}
