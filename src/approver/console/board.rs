//! What the page shows: the readings of all cores, joined.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until};

use super::card::Card;
use super::failure::describe;
use super::freeze::{FreezeState, FreezeView};
use super::reader::{PENDING_SHOWN, RECENT_SHOWN, Reader, Reading};
use super::scene::{Look, Scene, Scout, Source};
use super::watch::Watch;
use crate::decision::decider::unmarked_if_own;
use crate::decision::{Addition, Grant, canonical};
use crate::local_core::SessionUse;
use crate::support::text::escape;

const SCENE_LIFE: Duration = Duration::from_secs(2);
/// Lets a write that has been reported be finished.
const AFTER_A_CHANGE: Duration = Duration::from_millis(20);

pub(super) struct Board {
    scout: Arc<Mutex<Box<dyn Scout>>>,
    scene: Mutex<(Arc<Scene>, Instant)>,
    readers: Mutex<HashMap<String, Arc<Reader>>>,
    watch: Mutex<Arc<Watch>>,
    /// Somebody has decided something in this console.
    has_acted: Notify,
    /// The last view with what it was made of, since every waiting request asks for it.
    cached: Mutex<Option<CachedView>>,
}

struct CachedView {
    scene: Arc<Scene>,
    readings: Vec<Arc<Reading>>,
    view: Arc<View>,
}

#[derive(Serialize)]
pub(super) struct View {
    /// A digest of the rest.
    pub version: String,
    /// The newest, oldest first.
    pending: Vec<Card>,
    /// The ids of older ones, so that a page which shows one knows that it still waits.
    also_pending: Vec<String>,
    pending_total: usize,
    observed: usize,
    recent: Vec<Card>,
    cores: Vec<Value>,
    grants: Vec<Value>,
    freeze: FreezeView,
    /// The freeze and budget use, which only the bundled core can tell.
    bundled: Option<Value>,
    problem: Option<String>,
    warnings: Vec<String>,
}

impl Board {
    pub(super) fn new(scout: Box<dyn Scout>, scene: Scene) -> Self {
        let watch = Mutex::new(Arc::new(Watch::begin(&scene.watched)));
        let (scout, scene) = (Arc::new(Mutex::new(scout)), Mutex::new((Arc::new(scene), Instant::now())));
        Self { scout, scene, readers: Mutex::default(), watch, has_acted: Notify::new(), cached: Mutex::default() }
    }

    pub(super) async fn scene(&self, look: Look) -> Arc<Scene> {
        let known = {
            let (known, looked) = &mut *self.scene.lock();
            if look == Look::Quick && Instant::now() < self.scene_due(*looked) {
                return known.clone();
            }
            *looked = Instant::now();
            known.clone()
        };
        let scout = self.scout.clone();
        let scene = tokio::task::spawn_blocking(move || scout.lock().look(look)).await.map_or(known, Arc::new);
        self.scene.lock().0 = scene.clone();
        scene
    }

    fn scene_due(&self, looked: Instant) -> Instant {
        self.watch.lock().vouches_until(looked).unwrap_or(looked + SCENE_LIFE)
    }

    /// Returns when the view of `scene` may have changed, and at the latest at `deadline`.
    pub(super) async fn wait_for_news(&self, scene: &Scene, deadline: Instant) {
        let watch = self.watch.lock().clone();
        // These two listen from before the times are worked out, so that nothing falls between.
        let (changed, has_acted) = (watch.next_change(), self.has_acted.notified());
        let looked = self.scene.lock().1;
        let readings = scene.sources.iter().map(|source| self.reader(source).next_due(source, &watch));
        let due = readings.fold(deadline.min(self.scene_due(looked)), Instant::min);
        tokio::select! {
            () = sleep_until(due) => {}
            () = changed => sleep(AFTER_A_CHANGE).await,
            () = has_acted => {}
        }
    }

    fn reader(&self, source: &Source) -> Arc<Reader> {
        self.readers.lock().entry(source.key.clone()).or_default().clone()
    }

    fn renewed_watch(&self, scene: &Scene) -> Arc<Watch> {
        let mut watch = self.watch.lock();
        if watch.needs_renewal(&scene.watched) {
            *watch = Arc::new(Watch::begin(&scene.watched));
        }
        watch.clone()
    }

    pub(super) fn mark_stale(&self) {
        self.readers.lock().values().for_each(|reader| reader.mark_stale());
        self.has_acted.notify_waiters();
    }

    pub(super) async fn view(&self, scene: &Arc<Scene>) -> Arc<View> {
        let watch = self.renewed_watch(scene);
        let readings = join_all(scene.sources.iter().map(|source| self.reader(source).reading(source, &watch))).await;
        let is_current = |cached: &&CachedView| {
            Arc::ptr_eq(&cached.scene, scene)
                && cached.readings.iter().zip(&readings).all(|(old, new)| Arc::ptr_eq(old, new))
        };
        if let Some(cached) = self.cached.lock().as_ref().filter(is_current) {
            return cached.view.clone();
        }
        let view = Arc::new(View::of(scene, &readings));
        *self.cached.lock() = Some(CachedView { scene: scene.clone(), readings, view: view.clone() });
        view
    }
}

impl View {
    fn of(scene: &Scene, readings: &[Arc<Reading>]) -> Self {
        let all = || scene.sources.iter().zip(readings);
        let bundled = || all().filter(|(source, _)| source.controls.is_some());
        let mut pending = each_once(readings.iter().flat_map(|reading| &reading.pending));
        pending.sort_by_key(|card| card.summary.created);
        let repeated = readings.iter().map(|reading| reading.pending.len()).sum::<usize>() - pending.len();
        let pushed_out = Vec::from_iter(pending.drain(..pending.len().saturating_sub(PENDING_SHOWN)));
        let older = readings.iter().flat_map(|reading| reading.older.iter().cloned());
        let mut recent = each_once(readings.iter().flat_map(|reading| &reading.recent));
        recent.sort_by_key(|card| Reverse(card.summary.decided.unwrap_or(card.summary.expires)));
        recent.truncate(RECENT_SHOWN);
        let grants = all().flat_map(|(source, reading)| reading.grants.iter().map(move |grant| (source, grant)));
        let mut seen = HashSet::new();
        let sessions = bundled().flat_map(|(source, reading)| reading.sessions.iter().map(|it| session(source, it)));
        let freeze = FreezeView::of(bundled().map(|(_, reading)| reading.freeze.clone()).collect(), scene);
        let is_frozen = freeze.state == FreezeState::On;
        let problems = Vec::from_iter(readings.iter().filter_map(|reading| reading.problem.as_deref()));
        let mut view = Self {
            version: String::new(),
            pending,
            also_pending: older.chain(pushed_out.into_iter().map(|card| card.summary.id)).collect(),
            pending_total: readings.iter().map(|reading| reading.pending_total).sum::<usize>() - repeated,
            observed: readings.iter().map(|reading| reading.observed).sum(),
            recent,
            cores: all().map(|(source, reading)| core(source, reading)).collect(),
            grants: grants.filter(|(_, it)| seen.insert(&it.id)).map(|(source, it)| grant(source, it)).collect(),
            freeze,
            bundled: bundled().next().map(|_| json!({ "frozen": is_frozen, "sessions": Vec::from_iter(sessions) })),
            problem: (!problems.is_empty()).then(|| problems.join("; ")),
            warnings: scene.warnings.iter().map(describe).collect(),
        };
        view.version = canonical::sha256(&view);
        view
    }
}

/// A core that is served on this machine lists the same holds as the database under it.
fn each_once<'a>(cards: impl Iterator<Item = &'a Card>) -> Vec<Card> {
    let mut seen = HashSet::new();
    cards.filter(|card| seen.insert(&card.summary.id)).cloned().collect()
}

fn core(source: &Source, reading: &Reading) -> Value {
    json!({
        "key": source.key,
        "name": source.name,
        "answers": reading.problem.is_none(),
        "has_grants": reading.capabilities.has(Addition::Grants),
        "can_withdraw": reading.capabilities.has(Addition::Withdraw),
    })
}

fn grant(source: &Source, grant: &Grant) -> Value {
    let by = if source.is_the_readers_own() { unmarked_if_own(&grant.granted_by) } else { &grant.granted_by };
    json!({
        "id": grant.id,
        "core": source.key,
        "covers": escape(&grant.scope.describe()),
        "agent": escape(&grant.scope.agent),
        "rule": escape(grant.scope.rule_name()),
        "by": escape(by),
        "expires": grant.expires_ts,
        "uses": grant.uses,
    })
}

/// `key` is for requests, and `session` for people.
fn session(source: &Source, SessionUse { session, budgets, gauges }: &SessionUse) -> Value {
    json!({ "core": source.key, "key": session, "session": escape(session), "budgets": budgets, "gauges": gauges })
}
