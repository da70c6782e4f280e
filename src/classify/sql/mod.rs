//! What a SQL text does, as far as a parser can tell.

use super::class::Impact;

#[derive(Debug, Clone, Copy, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Dialect {
    #[default]
    Postgres,
}

pub(super) struct Finding {
    pub writes: u64,
    pub why: &'static str,
}

impl Finding {
    pub(super) fn impact(&self, mapped: Impact) -> Impact {
        mapped
    }
}

pub(super) fn inspect(_texts: &[&str], _dialect: Dialect) -> Finding {
    Finding { writes: 0, why: "is not parsed" }
}
