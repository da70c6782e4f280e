//! Every hold that the cores still keep, newest first, searched and in pages.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use futures::future::join_all;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::board::Board;
use super::card::Card;
use super::failure::describe;
use super::scene::{Look, Source};
use crate::approver::{Summary, is_for_a_person, scan};
use crate::decision::{Hold, HoldStatus};

const PAGE: usize = 25;

#[derive(Deserialize)]
pub(super) struct HistoryQuery {
    /// Words that must all occur.
    #[serde(default)]
    text: String,
    /// Without it, all that no longer wait.
    status: Option<HoldStatus>,
    /// The place of the last hold of the page before, which later decisions do not move.
    before: Option<Timestamp>,
    #[serde(default)]
    before_id: String,
}

#[derive(Serialize)]
pub(super) struct HistoryPage {
    holds: Vec<Card>,
    /// Of the whole search.
    total: usize,
    next: Option<Cursor>,
    problems: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Cursor {
    before: Timestamp,
    before_id: String,
}

#[derive(Default)]
struct Matches<'a> {
    ids: HashSet<String>,
    /// One page and one more hold, which shows that there is another page.
    newest: BTreeMap<Cursor, (Hold, &'a Source)>,
}

pub(super) async fn page(State(board): State<Arc<Board>>, Query(search): Query<HistoryQuery>) -> Json<HistoryPage> {
    let scene = board.scene(Look::Quick).await;
    let words = Vec::from_iter(search.text.split_whitespace().map(str::to_lowercase));
    let start = search.before.map(|before| Cursor { before, before_id: search.before_id.clone() });
    let found = Mutex::new(Matches::default());
    let mut scans = Vec::new();
    for source in &scene.sources {
        let (found, words, start) = (&found, &words, &start);
        scans.push(scan(&*source.core, None, None, move |hold| {
            if is_wanted(&hold, search.status, words) {
                found.lock().add(hold, source, start.as_ref());
            }
        }));
    }
    let outcomes = join_all(scans).await;
    let problems = scene.sources.iter().zip(outcomes).filter_map(|(source, outcome)| match outcome {
        Ok(true) => None,
        Ok(false) => Some(format!("{} has too many holds to read, so the newest are missing", source.name)),
        Err(error) => Some(describe(&error.within(&source.name))),
    });
    let Matches { ids, newest } = std::mem::take(&mut *found.lock());
    Json(HistoryPage {
        holds: newest.values().rev().take(PAGE).map(|(hold, source)| Card::of(hold, source)).collect(),
        total: ids.len(),
        next: newest.keys().nth(1).filter(|_| newest.len() > PAGE).cloned(),
        problems: problems.collect(),
    })
}

impl<'a> Matches<'a> {
    fn add(&mut self, hold: Hold, source: &'a Source, start: Option<&Cursor>) {
        let place = Cursor { before: hold.decided_ts.unwrap_or(hold.created_ts), before_id: hold.id.clone() };
        if self.ids.insert(hold.id.clone()) && start.is_none_or(|start| place < *start) {
            self.newest.insert(place, (hold, source));
        }
        if self.newest.len() > PAGE + 1 {
            self.newest.pop_first();
        }
    }
}

fn is_wanted(hold: &Hold, wanted: Option<HoldStatus>, words: &[String]) -> bool {
    let has_lapsed = hold.status == HoldStatus::Approved && hold.has_expired();
    let status = if has_lapsed { HoldStatus::Expired } else { hold.status };
    let has_status = wanted.map_or(status != HoldStatus::Pending, |wanted| wanted == status);
    has_status && is_for_a_person(hold) && (words.is_empty() || mentions(hold, words))
}

/// Only what the page could show is searched, so that a search cannot spell out a masked value.
fn mentions(hold: &Hold, words: &[String]) -> bool {
    let Summary { id, tool, upstream, environment, agent, on_behalf_of, rule, decided_by, reason, approvals, .. } =
        Summary::of(hold);
    let named = [id, tool, upstream, environment, agent, rule].into_iter();
    let named = named.chain(approvals.into_iter().flat_map(|given| [given.by, given.reason.unwrap_or_default()]));
    let mut text = Vec::from_iter(named.chain([on_behalf_of, decided_by, reason].into_iter().flatten())).join("\n");
    [Some(Summary::arguments(hold)), Summary::also_sent(hold)].iter().flatten().for_each(|it| append(it, &mut text));
    let text = text.to_lowercase();
    words.iter().all(|word| text.contains(word))
}

/// Without JSON's escapes, so that a quote or a backslash is found as it is shown.
fn append(value: &Value, text: &mut String) {
    text.push('\n');
    match value {
        Value::String(string) => text.push_str(string),
        Value::Array(items) => items.iter().for_each(|item| append(item, text)),
        Value::Object(fields) => fields.iter().for_each(|(name, value)| {
            text.extend(["\n", name]);
            append(value, text);
        }),
        other => text.push_str(&other.to_string()),
    }
}
