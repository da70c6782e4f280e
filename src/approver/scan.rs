//! Reads a core's holds page by page, within bounds, and finds one by the start of its id.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::errors::explain_read;
use crate::decision::{Core, Hold, HoldQuery, HoldStatus};
use crate::support::error::{Error, Result};

const MAX_PAGES: usize = 200;
const MAX_TIME: Duration = Duration::from_secs(20);
const PAGE: usize = 1000;
const SHORTEST_ID: usize = 4;

/// Visits each hold after `cursor` once, oldest first. Returns false if a bound stopped it early.
pub(crate) async fn scan(
    core: &dyn Core,
    status: Option<HoldStatus>,
    cursor: Option<String>,
    mut visit: impl FnMut(Hold),
) -> Result<bool> {
    let started = Instant::now();
    let mut query = HoldQuery { status, limit: Some(PAGE), cursor };
    // reeflex-core starts again at the first page when the cursor's hold has left the filter.
    let (mut seen, mut cursors) = (HashSet::new(), HashSet::new());
    for _ in 0..MAX_PAGES {
        let page = core.holds(&query).await.map_err(explain_read)?;
        page.items.into_iter().filter(|hold| seen.insert(hold.id.clone())).for_each(&mut visit);
        let Some(cursor) = page.next_cursor else { return Ok(true) };
        let is_stuck = query.cursor.as_ref() == Some(&cursor) && !cursors.insert(cursor.clone());
        if is_stuck || started.elapsed() > MAX_TIME {
            break;
        }
        query.cursor = Some(cursor);
    }
    Ok(false)
}

/// False for a hold from observe mode, whose call has run, and for a twin that only carries obligations.
pub(crate) fn is_for_a_person(hold: &Hold) -> bool {
    !hold.is_observed() && !hold.is_idle_twin()
}

/// The one hold whose id is, or starts with, `typed`. `None` if there is no such hold.
pub(crate) async fn find(core: &dyn Core, typed: &str) -> Result<Option<Hold>> {
    let typed = typed.trim();
    let is_id_character = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    if typed.len() < SHORTEST_ID || !typed.chars().all(is_id_character) {
        return Err(Error::usage(format!("'{typed}' is not a hold id")).with_hint(format!(
            "give an id from `reeflex-mcp holds list`, or at least its first {SHORTEST_ID} characters"
        )));
    }
    if let Some(hold) = core.hold(typed).await.map_err(explain_read)? {
        return Ok(Some(hold));
    }
    // Every status counts, so that a short id never slides from a finished hold to a waiting one.
    let mut matches = Vec::new();
    let is_match = |hold: &Hold| hold.id.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed));
    let is_complete = scan(core, None, None, |hold| matches.extend(Some(hold).filter(is_match))).await?;
    if matches.len() > 1 {
        let ids: Vec<_> = matches.iter().take(5).map(|hold| hold.id.as_str()).collect();
        return Err(Error::new(format!("'{typed}' is ambiguous: {} holds start with it", matches.len()))
            .with_hint(format!("type more of the id: {}", ids.join(", "))));
    }
    if !is_complete {
        return Err(
            Error::new(format!("core has too many holds to search for '{typed}'")).with_hint("give the whole id")
        );
    }
    Ok(matches.pop())
}
