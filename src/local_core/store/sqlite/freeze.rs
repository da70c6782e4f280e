//! The `freeze` table, which has one row while the freeze is on.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};

use crate::local_core::decide::Freeze;

pub(super) fn current(database: &Connection) -> Result<Option<Freeze>> {
    let mut select = database.prepare_cached("SELECT since, frozen_by FROM freeze")?;
    select
        .query_row([], |row| {
            Ok(Freeze { since: Timestamp::from_second(row.get(0)?).unwrap_or_default(), by: row.get(1)? })
        })
        .optional()
}

pub(super) fn set(database: &Connection, freeze: Option<Freeze>) -> Result<()> {
    match freeze {
        Some(Freeze { since, by }) => database
            .execute("INSERT INTO freeze SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM freeze)", (since.as_second(), by)),
        None => database.execute("DELETE FROM freeze", []),
    }
    .map(drop)
}
