//! The `emergency_stop` table, which has one row while the freeze is on.

use tokio_postgres::Row;

use super::query::{Outcome, Query, key};
use crate::local_core::decide::Freeze;
use crate::local_core::store::stored::time;

pub(super) fn current() -> Query {
    Query::new("SELECT since, frozen_by FROM emergency_stop")
}

pub(super) fn set(freeze: Option<Freeze>) -> Query {
    let Some(Freeze { since, by }) = freeze else { return Query::new("DELETE FROM emergency_stop") };
    Query::new("INSERT INTO emergency_stop VALUES ($1, $2) ON CONFLICT DO NOTHING")
        .with(since.as_second())
        .with(key(&by))
}

pub(super) fn read(rows: &[Row]) -> Outcome<Option<Freeze>> {
    rows.first().map(|row| Ok(Freeze { since: time(row.try_get(0)?), by: row.try_get(1)? })).transpose()
}
