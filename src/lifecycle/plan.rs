//! What `setup` and `import` will do, worked out in memory before anything is written.

use std::collections::HashMap;
use std::path::PathBuf;

use super::files::Files;
use super::locations::{ClientFile, Places};
use super::migration::Migration;
use super::scope::Scope;
use super::undo;
use crate::decision::Environment;
use crate::support::error::{Error, Result};

/// Which core a gateway that we set up will ask.
#[derive(Debug, Clone)]
pub(crate) enum WantedCore {
    /// By `--core-url`.
    Given(String),
    /// By `REEFLEX_CORE_URL`, which yields to a YAML that names its own.
    Inherited(String),
    /// Nobody chose, and reeflex-core answers at its default address.
    Default,
    /// Nobody chose, and it does not.
    Bundled,
}

#[derive(Debug, Clone)]
pub(crate) struct Wishes {
    /// One YAML for every client. Absolute.
    pub config: Option<PathBuf>,
    /// Move this server alone.
    pub only: Option<String>,
    pub core: WantedCore,
    pub environment: Environment,
    /// Exceptions to `environment`, by the server's name in the client.
    pub environments: HashMap<String, Environment>,
}

#[derive(Debug, Clone)]
pub(crate) struct Moved {
    pub server: String,
    pub upstream: String,
    pub system: String,
    pub environment: String,
}

/// What happens to one set of servers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Report {
    pub label: String,
    pub moved: Vec<Moved>,
    /// Names, each with the reason.
    pub left: Vec<(String, String)>,
    /// The name of the gateway's entry and its YAML, when servers move.
    pub gateway: Option<(String, PathBuf)>,
    /// A new YAML names the bundled core because no other was found.
    pub falls_back_to_bundled_core: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub reports: Vec<Report>,
    /// One for each file that is left alone because something is wrong with it.
    pub errors: Vec<Error>,
    pub files: Files,
    /// The client files that change.
    pub(super) edited: Vec<PathBuf>,
}

impl Plan {
    pub(crate) fn make(chosen: &[ClientFile], wishes: &Wishes, places: &Places) -> Result<Self> {
        // A bad `REEFLEX_*` variable would otherwise be blamed on every server.
        super::registry::check(&serde_json::json!(
            {"name": "any", "command": "any", "target": {"system": "any", "environment": "dev"}}
        ))?;
        let mut plan = Self::default();
        for file in chosen {
            let before = (plan.files.clone(), plan.edited.len(), plan.reports.len());
            if let Err(error) = plan.migrate(file, wishes, &places.around(file)) {
                plan.files = before.0;
                plan.edited.truncate(before.1);
                plan.reports.truncate(before.2);
                plan.errors.push(error);
            }
        }
        undo::record(&plan.edited, &mut plan.files)?;
        Ok(plan)
    }

    fn migrate(&mut self, file: &ClientFile, wishes: &Wishes, places: &Places) -> Result<()> {
        let scopes = Scope::all_in(file, places, &mut self.files)?;
        if scopes.is_empty() && wishes.only.is_none() {
            let label = format!("{} ({})", file.client.id(), file.path.display());
            self.reports.push(Report { label, ..Report::default() });
        }
        for scope in &scopes {
            let is_wanted = |name: &String| scope.direct().any(|server| server.name == *name);
            match &wishes.only {
                Some(name) if !is_wanted(name) => {}
                Some(name) if self.moved().next().is_some() => {
                    let left = vec![(name.clone(), "it is another server of the same name; import it too".into())];
                    self.reports.push(Report { label: scope.label(), left, ..Report::default() });
                }
                _ => {
                    let report = Migration::new(scope, wishes, places, self).run()?;
                    self.reports.push(report);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn moved(&self) -> impl Iterator<Item = &Moved> {
        self.reports.iter().flat_map(|report| &report.moved)
    }
}
