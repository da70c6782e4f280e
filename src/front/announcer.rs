//! Passes upstreams' announcements on to a legacy session.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::in_flight::InFlight;
use super::visibility::Visibility;
use crate::back::Subscription;
use crate::model::{Announcement, Caller, List, Listener, LogLevel};
use crate::wire::{Fields, Key, Message, Outbox};

pub(super) struct Announcer {
    pub interests: Mutex<Interests>,
    in_flight: Arc<InFlight>,
    /// The only client of a gateway wants all that is announced.
    is_sole: bool,
}

#[derive(Default)]
pub(super) struct Interests {
    pub log_level: Option<LogLevel>,
    /// By URI.
    pub subscriptions: HashMap<String, Arc<Subscription>>,
    /// Set by the first subscription.
    pub visibility: Option<Visibility>,
    /// Stdout, or the GET stream.
    stream: Option<Outbox>,
    /// For each list, whether it has changed and the client could not be told. Nothing else is kept for later.
    untold: [bool; List::ALL.len()],
}

impl Announcer {
    pub(super) fn new(in_flight: Arc<InFlight>, is_sole: bool) -> Self {
        Self { interests: Mutex::default(), in_flight, is_sole }
    }

    /// Uses this stream from now on, and ends any earlier one.
    pub(super) fn use_stream(&self, stream: Option<Outbox>) {
        let mut interests = self.interests.lock();
        std::mem::replace(&mut interests.stream, stream).inspect(Outbox::close);
        let untold = std::mem::take(&mut interests.untold);
        drop(interests);
        List::ALL
            .into_iter()
            .filter(|list| untold[*list as usize])
            .for_each(|list| self.hear(&Announcement::Changed(list)));
    }

    /// Takes note of who the session's latest request came from.
    pub(super) fn follow(&self, caller: &Arc<Caller>) {
        self.interests.lock().visibility.iter_mut().for_each(|visibility| visibility.follow(caller));
    }

    pub(super) fn has_stream(&self) -> bool {
        self.interests.lock().stream.as_ref().is_some_and(Outbox::is_open)
    }

    fn wants(&self, interests: &Interests, announcement: &Announcement<'_>) -> bool {
        match announcement {
            Announcement::Changed(_) => true,
            Announcement::ResourceUpdated { upstream, uri, .. } => {
                interests.subscriptions.iter().any(|(watched, it)| it.upstream == *upstream && covers(watched, uri))
                    && interests.visibility.as_ref().is_some_and(|visibility| visibility.shows(upstream, uri))
            }
            Announcement::Log(params) => interests.log_level.map_or(self.is_sole, |level| level.admits(params)),
            Announcement::ElicitationComplete(_) => self.is_sole,
        }
    }
}

impl Listener for Announcer {
    fn hear(&self, announcement: &Announcement<'_>) {
        let mut interests = self.interests.lock();
        if !self.wants(&interests, announcement) {
            return;
        }
        // Many clients never open the GET stream, but do read the one that they are waiting on.
        let outbox = interests.stream.clone().filter(Outbox::is_open).or_else(|| self.in_flight.any_outbox());
        let is_told = outbox.is_some_and(|outbox| {
            let (method, params) = notification(announcement);
            outbox.send(Message::Notification { method: method.into(), params })
        });
        if let Announcement::Changed(list) = announcement {
            interests.untold[*list as usize] = !is_told;
        }
    }

    fn log_level(&self) -> Option<LogLevel> {
        self.interests.lock().log_level
    }
}

/// An update may be about a part of the resource that was subscribed to.
fn covers(watched: &str, updated: &str) -> bool {
    let rest = updated.strip_prefix(watched);
    rest.is_some_and(|rest| rest.is_empty() || watched.ends_with('/') || rest.starts_with(['/', '#', '?']))
}

/// The method and params that tell a client of an event.
pub(super) fn notification(announcement: &Announcement<'_>) -> (&'static str, Fields) {
    let (method, mut params) = match *announcement {
        Announcement::Changed(List::Tools) => ("notifications/tools/list_changed", Fields::new()),
        Announcement::Changed(List::Prompts) => ("notifications/prompts/list_changed", Fields::new()),
        Announcement::Changed(List::Resources) => ("notifications/resources/list_changed", Fields::new()),
        Announcement::ResourceUpdated { params, .. } => ("notifications/resources/updated", params.clone()),
        Announcement::Log(params) => ("notifications/message", params.clone()),
        Announcement::ElicitationComplete(params) => ("notifications/elicitation/complete", params.clone()),
    };
    // That id is of our own stream from the upstream.
    params.meta_mut().remove(Key::SubscriptionId);
    (method, params)
}
