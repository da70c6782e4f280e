//! Chooses the connections that serve one client: its caller's own where there are any, and those of its era.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout_at;

use super::upstream::Upstream;
use super::{Member, Need, Upstreams};
use crate::model::{APPS, Caller, Client, Era};
use crate::support::limits;

/// How long the first requests of modern clients wait to learn whether a server speaks their era too.
const TWIN_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Urgency {
    Ordinary,
    /// It waits for no connection of its own era, and has room beyond `max_callers`.
    Stop,
}

impl Upstreams {
    pub(crate) async fn for_client(self: &Arc<Self>, caller: &Caller, client: &Client, need: Need<'_>) -> Arc<Self> {
        self.for_call(caller, client, need, Urgency::Ordinary).await
    }

    pub(crate) async fn for_call(
        self: &Arc<Self>,
        caller: &Caller,
        client: &Client,
        need: Need<'_>,
        urgency: Urgency,
    ) -> Arc<Self> {
        match self.members.iter().any(|member| member.upstream.per_caller().is_some()) {
            true => self.for_caller(caller, client, need, urgency).for_call_in_era(client.era, urgency).await,
            false => self.for_call_in_era(client.era, urgency).await,
        }
    }

    fn for_caller(&self, caller: &Caller, client: &Client, need: Need<'_>, urgency: Urgency) -> Arc<Self> {
        let has_a_prefix = |name| self.members.iter().any(|it| it.config.prefix && it.own_name(name).is_some());
        let need = match need {
            // A page's call, whose name is ambiguous until every upstream has given its list.
            Need::Tool(name) if client.has_extension(APPS) && !has_a_prefix(name) => Need::Everything,
            need => need,
        };
        let own = |member: &Member| {
            let Member { upstream, callers, .. } = member;
            match upstream.per_caller() {
                Some(mut bounds) if need.covers(member, caller) => {
                    if urgency == Urgency::Stop && member.stops.is_some() {
                        bounds.max_callers = bounds.max_callers.saturating_add(limits::STOPS_IN_FLIGHT);
                    }
                    callers.upstream_of(caller, client, upstream, bounds, &self.supervision)
                }
                Some(_) => callers.if_open(caller, upstream),
                None => upstream.clone(),
            }
        };
        let chosen = Vec::from_iter(self.members.iter().map(own));
        let is_personal =
            |upstream: &Arc<Upstream>| upstream.config.per_caller.is_some() && !upstream.retired.is_cancelled();
        // Callers with no connection of their own share a view.
        let owner = chosen.iter().any(is_personal).then(|| caller.agent.clone());
        let mut views = self.views.of_callers.lock();
        if let Some(same) = views.get(&owner).filter(|view| view.is_made_of(&chosen)) {
            return same.clone();
        }
        views.retain(|owner, view| owner.is_none() || view.members.iter().any(|member| is_personal(&member.upstream)));
        views.entry(owner).insert_entry(self.with_connections(chosen)).get().clone()
    }

    pub(crate) async fn in_era(self: &Arc<Self>, era: Era) -> Arc<Self> {
        self.for_call_in_era(era, Urgency::Ordinary).await
    }

    pub(crate) async fn for_call_in_era(self: &Arc<Self>, era: Era, urgency: Urgency) -> Arc<Self> {
        if era == Era::Legacy {
            return self.clone();
        }
        let twins = Vec::from_iter(self.members.iter().map(|member| member.upstream.twin(&self.supervision)));
        let awaited = twins.iter().flatten().filter(|_| urgency == Urgency::Ordinary);
        for twin in awaited.filter(|twin| twin.is_starting() && twin.info().is_none()) {
            let _ = timeout_at(twin.created_at + TWIN_PATIENCE, twin.started()).await;
        }
        let choose = |(member, twin): (&Member, Option<Arc<Upstream>>)| {
            twin.filter(|twin| twin.is_in_service()).unwrap_or_else(|| member.upstream.clone())
        };
        let chosen = Vec::from_iter(self.members.iter().zip(twins).map(choose));
        let mut last = self.views.modern.lock();
        match std::iter::once(self).chain(&*last).find(|view| view.is_made_of(&chosen)) {
            Some(same) => same.clone(),
            None => last.insert(self.with_connections(chosen)).clone(),
        }
    }

    /// The member of that name, once it has had the time to connect in this client's era.
    pub(crate) async fn settled_for(self: &Arc<Self>, name: &str, caller: &Caller, client: &Client) -> Option<Member> {
        let view = self.for_client(caller, client, Need::Upstream(name)).await;
        let member = view.named(name)?;
        view.settle(std::iter::once(member)).await;
        if let Some(twin) = client.is_modern().then(|| member.upstream.twin(&self.supervision)).flatten() {
            let _ = twin.started().await;
        }
        self.for_client(caller, client, Need::Upstream(name)).await.named(name).cloned()
    }

    fn is_made_of(&self, upstreams: &[Arc<Upstream>]) -> bool {
        self.members.iter().zip(upstreams).all(|(member, upstream)| Arc::ptr_eq(&member.upstream, upstream))
    }
}
