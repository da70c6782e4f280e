//! What the operator has said about how one upstream's calls are classified.

use std::sync::Arc;

use super::mapping::Mapping;
use crate::decision::BlastRadius;

#[derive(Debug, Clone, Default)]
pub(crate) struct Rules {
    pub mapping: Option<Arc<Mapping>>,
    pub trust_annotations: bool,
    pub inspect_sql: bool,
    pub hold_unclassified: bool,
}

impl Rules {
    /// How far a call that nothing vouches for is taken to reach.
    pub(super) fn floor(&self) -> BlastRadius {
        if self.hold_unclassified { BlastRadius::Broad } else { BlastRadius::Systemic }
    }
}
