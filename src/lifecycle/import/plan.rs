//! What `setup` and `import` will do, worked out in memory before anything is written.

use std::path::PathBuf;

use super::migration::Migration;
use super::options::ImportOptions;
use super::report::{MovedServer, ScopeReport};
use crate::lifecycle::client_file::ClientFile;
use crate::lifecycle::files::Files;
use crate::lifecycle::own_program::OwnProgram;
use crate::lifecycle::places::Places;
use crate::lifecycle::scope::Scope;
use crate::lifecycle::{gateway_config, undo};
use crate::support::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Plan {
    pub reports: Vec<ScopeReport>,
    /// One for each file that is left alone because something is wrong with it.
    pub errors: Vec<Error>,
    pub files: Files,
    /// The client files that change.
    edited: Vec<PathBuf>,
    pub program: OwnProgram,
    /// The lasting copy of the program is to be made, or replaced.
    pub copies_program: bool,
}

impl Plan {
    pub(crate) fn make(chosen: &[ClientFile], options: &ImportOptions, places: &Places) -> Result<Self> {
        // A bad `REEFLEX_*` variable would otherwise be blamed on every server.
        gateway_config::check(&serde_json::json!(
            {"name": "any", "command": "any", "target": {"system": "any", "environment": "dev"}}
        ))?;
        let mut plan = Self {
            reports: Vec::new(),
            errors: Vec::new(),
            files: Files::default(),
            edited: Vec::new(),
            program: options.program.clone(),
            copies_program: false,
        };
        for file in chosen {
            let (files, edited, reports) = (plan.files.clone(), plan.edited.len(), plan.reports.len());
            if let Err(error) = plan.migrate(file, options, &file.places(places)) {
                plan.files = files;
                plan.edited.truncate(edited);
                plan.reports.truncate(reports);
                plan.errors.push(error);
            }
        }
        undo::record(&plan.edited, &mut plan.files)?;
        let names_program = plan.reports.iter().any(|report| report.adds_entry || !report.repaired.is_empty());
        plan.copies_program = (names_program || plan.program.path.exists()) && plan.program.needs_copying();
        Ok(plan)
    }

    pub(crate) fn changes_nothing(&self) -> bool {
        !self.copies_program && self.files.changed().next().is_none()
    }

    /// The program comes first, so that no entry ever names a copy that is not there.
    pub(crate) fn commit(&mut self) -> Result<()> {
        if self.copies_program {
            self.program.copy()?;
        }
        std::mem::take(&mut self.files).commit()
    }

    fn migrate(&mut self, file: &ClientFile, options: &ImportOptions, places: &Places) -> Result<()> {
        let scopes = Scope::all_in(file, places, &mut self.files)?;
        let first_report = self.reports.len();
        if scopes.is_empty() && options.only.is_none() {
            let label = format!("{} ({})", file.client.id, file.path.display());
            self.reports.push(ScopeReport { label, ..ScopeReport::default() });
        }
        for scope in &scopes {
            let is_wanted = |name: &String| scope.direct().any(|server| server.name == *name);
            match &options.only {
                Some(name) if !is_wanted(name) => {}
                Some(name) if self.moved().next().is_some() => {
                    let left = vec![(name.clone(), "it is another server of the same name; import it too".into())];
                    self.reports.push(ScopeReport { label: scope.label(), left, ..ScopeReport::default() });
                }
                _ => {
                    let report = Migration::new(scope, options, places, &mut self.files, &mut self.edited).run()?;
                    self.reports.push(report);
                }
            }
        }
        if let Some(report) = self.reports.get_mut(first_report) {
            report.warnings.extend(file.byte_order_mark_warning(&mut self.files));
        }
        Ok(())
    }

    pub(crate) fn moved(&self) -> impl Iterator<Item = &MovedServer> {
        self.reports.iter().flat_map(|report| &report.moved)
    }
}
