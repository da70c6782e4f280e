//! The clients that listen for what no single request caused, such as a changed list or a log message.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Client, Era, LogLevel};
use crate::decision::Agent;
use crate::wire::{Fields, Json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum List {
    Tools,
    Prompts,
    Resources,
}

impl List {
    pub(crate) const ALL: [Self; 3] = [Self::Tools, Self::Prompts, Self::Resources];
}

pub(crate) enum Announcement<'a> {
    Changed(List),
    ResourceUpdated { upstream: &'a str, uri: &'a str, params: &'a Fields },
    Log(&'a Fields),
    ElicitationComplete(&'a Fields),
}

/// A session, or a modern client's `subscriptions/listen`.
pub(crate) trait Listener: Send + Sync {
    /// Must not wait, since every listener is told in turn.
    fn hear(&self, announcement: &Announcement<'_>);

    fn log_level(&self) -> Option<LogLevel>;
}

/// Dropping it ends the listening.
pub(crate) struct Membership(Arc<Audience>, u64);

pub(crate) struct Audience {
    listeners: Arc<Mutex<HashMap<u64, Joined>>>,
    joined: AtomicU64,
    /// For an upstream that is one caller's own. No other caller hears from it.
    only: Option<Agent>,
    /// Present over stdio, where whatever an upstream asks can only be meant for one client.
    pub sole: Option<SoleClient>,
    /// Set while the gateway may ask questions of its own, which an upstream's must not pass for.
    pub names_askers: Arc<AtomicBool>,
    /// `None` until a client has spoken.
    pub declared: watch::Sender<Option<Declaration>>,
}

struct Joined {
    listener: Arc<dyn Listener>,
    caller: Option<Agent>,
}

/// What the client of a stdio gateway has said about itself, or the era that suits all clients of a service so far.
#[derive(Clone, PartialEq)]
pub(crate) struct Declaration {
    pub era: Era,
    /// An object. `None` if the upstreams are shared by clients that may each be able to do something else.
    pub capabilities: Option<Json>,
}

#[derive(Default)]
enum Attendance {
    #[default]
    Awaited,
    /// It is modern, or there is no client at all.
    CannotBeAsked,
    Here(Arc<Client>),
}

#[derive(Default)]
pub(crate) struct SoleClient {
    attendance: watch::Sender<Attendance>,
    /// Fires when an upstream starts to wait for the client.
    pub awaited: CancellationToken,
}

impl Audience {
    pub(crate) fn new(sole: Option<SoleClient>) -> Self {
        let (listeners, joined, names_askers, declared) = Default::default();
        Self { listeners, joined, only: None, sole, names_askers, declared }
    }

    /// The listeners of one caller, whose client speaks `era`. They join this audience, not that one.
    pub(crate) fn narrowed_to(&self, caller: &Agent, era: Era) -> Self {
        Self {
            listeners: self.listeners.clone(),
            only: Some(caller.clone()),
            names_askers: self.names_askers.clone(),
            declared: watch::Sender::new(Some(Declaration { era, capabilities: None })),
            ..Self::new(None)
        }
    }

    /// Whether several callers may be in it.
    pub(crate) fn is_of_all_callers(&self) -> bool {
        self.sole.is_none() && self.only.is_none()
    }

    /// Returns whether this is news. The first declaration stands, unless a legacy client follows it. A legacy connection
    /// can serve both eras, and a modern one cannot carry the questions of a server that is written for the old.
    pub(crate) fn declare(&self, era: Era, capabilities: &Json) -> bool {
        let replaces = era == Era::Legacy;
        if self.declared.borrow().as_ref().is_some_and(|old| !replaces || old.era == era && self.sole.is_none()) {
            return false;
        }
        let capabilities = self.sole.as_ref().map(|_| capabilities.view().into());
        let declaration = Some(Declaration { era, capabilities });
        self.declared.send_if_modified(|declared| {
            let is_news = *declared != declaration && (replaces || declared.is_none());
            is_news.then(|| *declared = declaration).is_some()
        })
    }

    pub(crate) fn announce(&self, announcement: &Announcement<'_>) {
        let is_addressed = |joined: &&Joined| self.only.is_none() || self.only == joined.caller;
        self.listeners.lock().values().filter(is_addressed).for_each(|joined| joined.listener.hear(announcement));
    }

    pub(crate) fn join(self: &Arc<Self>, listener: Arc<dyn Listener>, caller: Option<Agent>) -> Membership {
        let number = self.joined.fetch_add(1, Ordering::Relaxed);
        self.listeners.lock().insert(number, Joined { listener, caller });
        Membership(self.clone(), number)
    }

    /// Upstreams are shared, so they log at the lowest level that anybody has asked for.
    pub(crate) fn lowest_log_level(&self) -> Option<LogLevel> {
        self.listeners.lock().values().filter_map(|joined| joined.listener.log_level()).min()
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.0.listeners.lock().remove(&self.1);
    }
}

impl SoleClient {
    pub(crate) fn arrive(&self, client: Arc<Client>) {
        self.attendance.send_replace(Attendance::Here(client));
    }

    /// Ends the wait for a client that can be asked, unless one has come.
    pub(crate) fn stop_waiting(&self) {
        if matches!(*self.attendance.borrow(), Attendance::Awaited) {
            self.attendance.send_replace(Attendance::CannotBeAsked);
        }
    }

    pub(crate) async fn wait(&self) -> Option<Arc<Client>> {
        self.awaited.cancel();
        match &*self
            .attendance
            .subscribe()
            .wait_for(|attendance| !matches!(attendance, Attendance::Awaited))
            .await
            .ok()?
        {
            Attendance::Here(client) => Some(client.clone()),
            _ => None,
        }
    }
}
