//! Points at this binary the entries whose own is gone, is older, or is a copy that an installed binary makes needless.

use std::path::Path;

use super::migration::Migration;
use super::report::Repair;
use crate::lifecycle::lost_program::LostProgram;
use crate::lifecycle::older_release::is_an_older_release;
use crate::lifecycle::role::{Role, runs_our_binary};
use crate::lifecycle::scope::Server;
use crate::support::error::Result;

impl Migration<'_> {
    pub(super) fn repair_programs(&mut self) -> Result<()> {
        let scope = self.scope;
        let lost = LostProgram::all_in(scope);
        // An older copy keeps its path, since the file itself is replaced.
        let own = self.options.program.path.clone();
        let is_replaced = |program: &Path| program != own && is_an_older_release(program);
        for server in scope.servers.iter().filter(|server| server.role != Role::Direct) {
            let launch = scope.file.client.launch(&server.entry);
            if lost.iter().any(|lost| lost.server.name == server.name) && runs_our_binary(launch) {
                self.repoint(server, "whose program was gone")?;
            } else if launch.program().is_some_and(|program| self.options.program.supersedes(program)) {
                self.repoint(server, "which ran a copy of this program")?;
            } else if launch.program().map(Path::new).is_some_and(is_replaced) {
                self.repoint(server, "which ran an older release")?;
            }
        }
        Ok(())
    }

    fn repoint(&mut self, server: &Server, why: &'static str) -> Result<()> {
        let (scope, program) = (self.scope, self.options.program.path.clone());
        let launch = scope.file.client.launch(&server.entry);
        let (keys, name) = (launch.keys, server.name.as_str());
        let mut command = launch.holder[keys.program].clone();
        let written = if keys.is_one_list() { &mut command[0] } else { &mut command };
        *written = program.to_string_lossy().into();
        let path = [scope.container().as_slice(), &[name], keys.inside.as_slice(), &[keys.program]].concat();
        self.edit(&scope.file, |document| document.set(&path, &command))?;
        self.report.repaired.push(Repair { entry: name.to_owned(), why, program });
        Ok(())
    }
}
