//! `audit:full`: a record with the masked arguments is on disk before the tool runs.

use async_trait::async_trait;

use super::obligation::{Obligation, Setting, Stage};
use crate::decision::obligation::AUDIT_FULL;
use crate::hook::{Case, Refusal};

pub(super) struct AuditFull;

#[async_trait]
impl Obligation for AuditFull {
    fn name(&self) -> &str {
        AUDIT_FULL
    }

    fn stage(&self) -> Stage {
        Stage::Record
    }

    fn mark(&self, case: &mut Case) {
        case.audit_in_full = true;
    }

    async fn honour(&self, case: &Case, setting: Setting<'_>) -> Result<(), Refusal> {
        let recorded = setting.journal.record_in_full(case).await;
        recorded.map_err(|error| Refusal::failed_obligation(AUDIT_FULL, &error.to_string()))
    }
}
