//! What each session has been charged within the window.
//!
//! Charges are summed in slices of a thousandth of the window, so the ledger grows with sessions
//! and tools, never with calls.

use jiff::Timestamp;
use rusqlite::{Connection, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Budgets;
use super::call::Call;

const MONEY: &str = "amount_by_currency";
const MONEY_SCALE: f64 = 1e6;
/// A larger count or amount is charged as this, which keeps every sum finite.
const LARGEST_CHARGE: f64 = 1e15;

pub(super) fn charge(database: &Connection, call: &Call, window_seconds: u32, now: Timestamp) -> Result<()> {
    let slice_ms = i64::from(window_seconds);
    let expires_ms = (now.as_millisecond() / slice_ms + 1001) * slice_ms;
    let count = call.count.min(LARGEST_CHARGE);
    let counted = |dimension, part: &str, field: &str| {
        call.envelope[part][field].as_str().filter(|name| !name.is_empty()).map(|name| (dimension, name, count))
    };
    let charges = [
        counted("count_by_verb", "action", "verb"),
        counted("count_by_ability", "action", "ability"),
        counted("count_by_externality", "axes", "externality"),
        call.money()
            .map(|(currency, amount)| (MONEY, currency, (amount.abs().min(LARGEST_CHARGE) * MONEY_SCALE).round())),
    ];
    let mut add = database.prepare_cached(
        "INSERT INTO charges VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value",
    )?;
    for (dimension, name, value) in charges.into_iter().flatten() {
        add.execute((call.session(), expires_ms, dimension, name, value))?;
    }
    Ok(())
}

/// A policy's `input.cumulative`. Abilities are the only part that can be large, so they are optional.
pub(super) fn cumulative(
    database: &Connection,
    session: &str,
    window_seconds: u32,
    with_abilities: bool,
    now: Timestamp,
) -> Result<Value> {
    // Looking is cheaper than a delete that finds nothing.
    let expired = (session, now.as_millisecond());
    if database.prepare_cached("SELECT 1 FROM charges WHERE session = ? AND expires_ms <= ?")?.exists(expired)? {
        database.prepare_cached("DELETE FROM charges WHERE session = ? AND expires_ms <= ?")?.execute(expired)?;
    }
    let mut select = database.prepare_cached("SELECT name, value FROM totals WHERE session = ? AND dimension = ?")?;
    let mut totals = |dimension: &str| -> Result<Map<String, Value>> {
        let number = |value: f64| if dimension == MONEY { (value / MONEY_SCALE).into() } else { (value as u64).into() };
        select.query_map((session, dimension), |row| Ok((row.get(0)?, number(row.get(1)?))))?.collect()
    };
    let by_verb = totals("count_by_verb")?;
    let total_count = by_verb.values().filter_map(Value::as_u64).fold(0, u64::saturating_add);
    let by_ability = if with_abilities { totals("count_by_ability")? } else { Map::new() };
    Ok(Value::from_iter([
        ("window_seconds", Value::from(window_seconds)),
        ("total_count", total_count.into()),
        ("count_by_verb", by_verb.into()),
        ("count_by_ability", by_ability.into()),
        ("count_by_externality", totals("count_by_externality")?.into()),
        (MONEY, totals(MONEY)?.into()),
    ]))
}

/// Drops up to `limit` expired charges, for sessions that never came back. Returns how many.
pub(super) fn prune(database: &Connection, limit: u16, now: Timestamp) -> Result<usize> {
    // Two steps, because SQLite scans the whole table for a `DELETE` with this as its subquery.
    let mut select = database.prepare_cached(
        "SELECT session, expires_ms, dimension, name FROM charges INDEXED BY charges_by_expiry
         WHERE expires_ms <= ? LIMIT ?",
    )?;
    let expired = select.query_map((now.as_millisecond(), limit), |row| row.try_into())?;
    let expired: Vec<(String, i64, String, String)> = expired.collect::<Result<_>>()?;
    let mut delete = database
        .prepare_cached("DELETE FROM charges WHERE session = ? AND expires_ms = ? AND dimension = ? AND name = ?")?;
    expired.into_iter().map(|key| delete.execute(key)).sum()
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SessionUse {
    pub session: String,
    pub budgets: Vec<BudgetUse>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct BudgetUse {
    pub name: String,
    pub used: f64,
    pub limit: u64,
}

/// The `limit` sessions that were charged last. It only reads, so it sums the live charges itself.
pub(super) fn recent_use(
    database: &Connection,
    budgets: &Budgets,
    limit: usize,
    now: Timestamp,
) -> Result<Vec<SessionUse>> {
    let mut latest =
        database.prepare_cached("SELECT session FROM charges WHERE expires_ms > ? ORDER BY expires_ms DESC")?;
    let mut sessions = std::collections::BTreeSet::<String>::new();
    for session in latest.query_map([now.as_millisecond()], |row| row.get(0))? {
        if sessions.insert(session?) && sessions.len() == limit {
            break;
        }
    }
    sessions.into_iter().map(|session| session_use(database, budgets, session, now)).collect()
}

fn session_use(database: &Connection, budgets: &Budgets, session: String, now: Timestamp) -> Result<SessionUse> {
    let mut select = database.prepare_cached(
        "SELECT dimension, name, sum(value) FROM charges
         WHERE session = ? AND expires_ms > ? AND dimension != 'count_by_ability' GROUP BY dimension, name",
    )?;
    let rows = select.query_map((&session, now.as_millisecond()), |row| row.try_into())?;
    let sums: Vec<(String, String, f64)> = rows.collect::<Result<_>>()?;
    let counted = |budget: &str, limit, dimension: &str, only: Option<&str>| {
        let matching = sums.iter().filter(|(each, name, _)| each == dimension && only.is_none_or(|only| only == name));
        BudgetUse { name: budget.to_owned(), used: matching.fold(0.0, |used, (.., value)| used + value), limit }
    };
    let counts = [
        counted("objects_touched", budgets.objects_touched, "count_by_verb", None),
        counted("deletions", budgets.deletions, "count_by_verb", Some("delete")),
        counted("external_sends", budgets.external_sends, "count_by_externality", Some("outbound")),
    ];
    let money = sums.iter().filter(|(dimension, ..)| dimension == MONEY).map(|(_, currency, value)| BudgetUse {
        name: format!("money {currency}"),
        used: value / MONEY_SCALE,
        limit: budgets.money_limit(currency),
    });
    Ok(SessionUse { budgets: counts.into_iter().chain(money).collect(), session })
}
