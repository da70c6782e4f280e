//! The switch that stops every call but reads, in every process on the database.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Freeze {
    pub since: Timestamp,
    pub by: String,
}

pub(super) fn current(database: &Connection) -> Result<Option<Freeze>> {
    let mut select = database.prepare_cached("SELECT since, frozen_by FROM freeze")?;
    select
        .query_row([], |row| {
            Ok(Freeze { since: Timestamp::from_second(row.get(0)?).unwrap_or_default(), by: row.get(1)? })
        })
        .optional()
}

/// Freezing again keeps the first time and name.
pub(super) fn set(database: &Connection, freeze: Option<Freeze>) -> Result<()> {
    match freeze {
        Some(Freeze { since, by }) => database
            .execute("INSERT INTO freeze SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM freeze)", (since.as_second(), by)),
        None => database.execute("DELETE FROM freeze", []),
    }
    .map(drop)
}
