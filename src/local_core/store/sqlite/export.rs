//! Reads out the whole database, as it is at one moment.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use super::{file, freeze, grants, holds};
use crate::local_core::decide::{Amount, Charge, Dimension};
use crate::local_core::settings::SQLITE_FILE;
use crate::local_core::store::contents::Item;
use crate::support::error::{Context, Error, Result};

/// Gives `take` each item but [`Item::End`].
pub(in crate::local_core::store) fn export(folder: &Path, take: impl FnMut(Item)) -> Result<()> {
    let path = folder.join(SQLITE_FILE);
    if !path.is_file() {
        return Err(Error::new(format!("there is no {} to copy", path.display()))
            .with_hint("set REEFLEX_MCP_STATE_DIR to the folder that holds it"));
    }
    read(&file::open(folder)?.connection, take).context(format_args!("cannot read {}", path.display()))
}

/// They now live in the copy, and a process that still opened this file would spend them a second time.
pub(in crate::local_core::store) fn end_approvals(folder: &Path) -> Result<()> {
    let end =
        "UPDATE holds SET lapsed = 1, expires = min(expires, unixepoch()) WHERE status IN ('approved', 'pending');
               DELETE FROM grants;";
    let attempt = "all was copied, but the file's approvals are still good, so let nothing use it";
    file::open(folder)?.connection.execute_batch(end).context(attempt)
}

fn read(database: &Connection, mut take: impl FnMut(Item)) -> rusqlite::Result<()> {
    let (snapshot, now) = (database.unchecked_transaction()?, Timestamp::now());
    freeze::current(&snapshot)?.map(Item::Freeze).into_iter().for_each(&mut take);
    grants::all(&snapshot, now)?.into_iter().for_each(|grant| take(Item::Grant(Box::new(grant))));
    let mut each = |select: &str, item: &dyn Fn(&Row<'_>) -> rusqlite::Result<Item>| {
        snapshot.prepare(select)?.query_map([], item)?.try_for_each(|item| item.map(&mut take))
    };
    each("SELECT * FROM holds ORDER BY position", &|row| Ok(Item::Hold(Box::new(holds::read(row, now)?))))?;
    each("SELECT session, budget, created, expires FROM extensions", &|row| {
        Ok(Item::Extension { session: row.get(0)?, budget: row.get(1)?, created: row.get(2)?, expires: row.get(3)? })
    })?;
    each("SELECT session, expires_ms, dimension, name, value FROM charges", &|row| {
        let (name, value) = (row.get(3)?, row.get(4)?);
        let amount = Dimension::named(row.get_ref(2)?.as_str()?).map(|dimension| Amount { dimension, name, value });
        Ok(Item::Charge {
            session: row.get(0)?,
            charge: Charge { expires_ms: row.get(1)?, amounts: Vec::from_iter(amount) },
        })
    })
}
