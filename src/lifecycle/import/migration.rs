//! The state that the steps share while they put one scope's servers behind the gateway.

use std::path::PathBuf;

use super::options::ImportOptions;
use super::report::ScopeReport;
use crate::lifecycle::files::Files;
use crate::lifecycle::gateway_entry::GatewayEntry;
use crate::lifecycle::places::Places;
use crate::lifecycle::references::PassedVariables;
use crate::lifecycle::scope::Scope;

pub(super) struct Migration<'a> {
    pub(super) scope: &'a Scope,
    pub(super) options: &'a ImportOptions,
    pub(super) places: &'a Places,
    pub(super) files: &'a mut Files,
    /// The client files that the plan changes.
    pub(super) edited: &'a mut Vec<PathBuf>,
    /// The entry that the client has already.
    pub(super) gateway: Option<GatewayEntry>,
    /// Every other scope of every client.
    pub(super) others: Vec<Scope>,
    pub(super) passed: PassedVariables,
    pub(super) report: ScopeReport,
}

impl<'a> Migration<'a> {
    pub(super) fn new(
        scope: &'a Scope,
        options: &'a ImportOptions,
        places: &'a Places,
        files: &'a mut Files,
        edited: &'a mut Vec<PathBuf>,
    ) -> Self {
        let gateway = GatewayEntry::all_in(scope, places).into_iter().next();
        let mut others = Scope::everywhere(places, files);
        others.retain(|other| !other.is(scope));
        let passed = gateway.as_ref().map(GatewayEntry::passed_variables).unwrap_or_default();
        let report = ScopeReport { label: scope.label(), ..ScopeReport::default() };
        Self { scope, options, places, files, edited, gateway, others, passed, report }
    }
}
