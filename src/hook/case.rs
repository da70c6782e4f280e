//! One call on its way through the hook, and all that is known about it so far.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use tokio::task::JoinHandle;

use super::assessment::{Assessment, Scene, also_sent, assess};
use super::nonce::fresh_meta;
use super::reply::stamp::Ran;
use super::resumption::Resumption;
use super::tasks::TaskView;
use crate::classify::{Class, Classifier};
use crate::decision::{Agent, CoreError, Decision, Envelope, Facts, Hold, Leg, Mode, Ruling, Then, is_for_our_rule};
use crate::model::{Client, Destination, Era, Mask, RoutedCall, TASKS, ToolCall};
use crate::rules::{Cause, Workspace};
use crate::support::text::clip;
use crate::traces::Span;
use crate::wire::{Json, JsonRef, Key};

/// A core chooses the name of its rule, which goes into every answer and into a task's id.
const RULE_BYTES: usize = 256;

type Observation = JoinHandle<(Envelope, Result<Decision, CoreError>, Duration)>;

/// A later leg that an upstream has asked for.
pub(super) struct ExpectedLeg {
    pub key: String,
    pub asked_at: tokio::time::Instant,
    pub leg: Leg,
    /// Of all the legs before it.
    pub obligations: Vec<String>,
    /// For a call that a person let run, the `_meta` that it was sent with.
    pub approved_meta: Option<Json>,
}

pub(crate) struct Case {
    pub class: Class,
    pub envelope: Envelope,
    pub(super) facts: Facts,
    pub(super) causes: Vec<Cause>,
    pub(super) workspace: Arc<Workspace>,
    pub(super) tool: Arc<str>,
    /// Moves into the permit.
    pub(super) call: Option<ToolCall>,
    /// Of its arguments alone, whichever leg it is.
    pub(super) arguments_sha256: String,
    pub(super) own_meta: Option<Json>,
    /// Set if it is a later leg that its upstream asked for.
    pub(super) continues: Option<ExpectedLeg>,
    /// Those that it runs under, and those of them that were honoured before its approval was spent.
    pub(super) obligations: Vec<String>,
    pub(super) honoured_early: Vec<String>,
    pub(super) is_decided_in_chat: bool,
    /// It has the argument that its `confirm` guard asks for.
    pub(super) is_confirmed: bool,
    /// The hold that the caller says this call is a retry of.
    pub(super) named_hold: Option<String>,
    /// Whether that hold's call ran, if its approval turns out to be spent.
    pub(super) named_hold_ran: Ran,
    /// The caller did not name that hold: the gateway did, after keeping the call open for it.
    pub(super) has_waited: bool,
    pub(super) decision: Option<Decision>,
    /// In observe mode, the decision that is still on its way, or why none came.
    pub(super) observation: Option<Observation>,
    pub(super) core_error: Option<CoreError>,
    /// In observe mode, the guard that enforce would refuse it by.
    pub(super) would_refuse: Option<String>,
    /// For a tool that its mapping exempts, the mode that the gateway is in.
    pub(super) exempt_under: Option<Mode>,
    pub(super) audit_in_full: bool,
    pub(super) mask: Option<Mask>,
    /// It asks for a task, or updates one.
    pub(super) has_task_part: bool,
    /// The kind of task that its client would take in the place of a result.
    pub(super) takes_task: Option<Era>,
    pub(super) task_view: Option<Arc<TaskView>>,
    pub(super) dispatched_at: Option<Instant>,
    pub(super) core_time: Duration,
    pub(super) upstream_time: Duration,
    pub(super) decision_span: Option<Span>,
    pub(super) upstream_span: Option<Span>,
}

impl Case {
    /// Classifies the call, matches the rules, and describes it for core. A case is large, and is passed on often.
    pub(crate) async fn open(routed: RoutedCall, agent: &Agent, client: &Client, scene: Scene) -> Box<Self> {
        let text = |key| client.meta.text(key).filter(|text| !text.is_empty()).map(Cow::into_owned);
        let (tool, agent, workspace) = (routed.full_name.clone(), agent.clone(), scene.around.workspace.clone());
        let effort = routed.classifier.effort(&routed.call.name, routed.call.len() + client.meta.len());
        let (own_meta, mode) = (client.own_meta(), scene.mode);
        let (has_task_part, updated) = (routed.call.task.is_some(), routed.call.updated_task().cloned());
        let takes_task = if client.is_modern() { client.has_extension(TASKS) } else { has_task_part };
        let takes_task = (takes_task && updated.is_none()).then_some(client.era);
        let classify = move |classifier: &Classifier, tool: &str, arguments: JsonRef<'_>| match updated {
            Some(task) => classifier.classify(tool, arguments).into_answer(task.terms.verb),
            None => classifier.classify(tool, arguments),
        };
        let work = move || {
            let mut assessed = assess(routed, agent, &scene, classify);
            also_sent::show(&mut assessed.envelope.params, &assessed.call, own_meta.as_ref());
            (assessed, own_meta)
        };
        let (Assessment { class, facts, causes, mut envelope, call, arguments_sha256, is_confirmed }, own_meta) =
            effort.spend(work).await;
        envelope.context.traceparent = text(Key::Traceparent).filter(|text| is_traceparent(text));
        Box::new(Self {
            exempt_under: class.guards.observe_only.then_some(mode),
            class,
            facts,
            causes,
            workspace,
            envelope: Envelope { meta: fresh_meta(), ..envelope },
            tool,
            call: Some(call),
            arguments_sha256,
            own_meta,
            continues: None,
            obligations: Vec::new(),
            honoured_early: Vec::new(),
            is_decided_in_chat: false,
            is_confirmed,
            named_hold: text(Key::HoldId),
            named_hold_ran: Ran::Unknown,
            has_waited: false,
            decision: None,
            observation: None,
            core_error: None,
            would_refuse: None,
            audit_in_full: false,
            mask: None,
            has_task_part,
            takes_task,
            task_view: None,
            dispatched_at: None,
            core_time: Duration::ZERO,
            upstream_time: Duration::ZERO,
            decision_span: None,
            upstream_span: None,
        })
    }

    /// Only an enforced call can be approved, so no other waits for the slow digest of its `destination`.
    pub(crate) async fn bind_to(&mut self, destination: impl Future<Output = Destination>) {
        if self.envelope.context.mode == Mode::Enforce {
            destination.await.bind(&mut self.envelope);
        }
    }

    /// Takes in what has happened since the call's last pass. Returns a sentence to add if it is refused.
    pub(crate) fn resume(&mut self, resumption: Resumption) -> Option<String> {
        match resumption {
            Resumption::Decided { hold_id, is_from_chat } => {
                self.has_waited = self.named_hold.as_ref() != Some(&hold_id);
                (self.named_hold, self.is_decided_in_chat) = (Some(hold_id), is_from_chat);
                None
            }
            Resumption::Noted(note) => Some(note),
            Resumption::Fresh | Resumption::Refused(_) | Resumption::Repeated => None,
        }
    }

    /// The gateway's own rule, unless core had a reason of its own.
    pub(super) fn deciding_rule(&self) -> Option<&str> {
        let ours = self.envelope.ruled(Then::Deny).or(self.envelope.ruled(Then::Hold)).map(Ruling::rule_name);
        let of_core = self.decision.as_ref().map(|decision| clip(&decision.rule, RULE_BYTES));
        of_core.filter(|rule| !rule.is_empty() && (ours.is_none() || !is_for_our_rule(rule))).or(ours)
    }

    /// Whether a person let it run, in this leg or an earlier one.
    pub(super) fn is_approved(&self) -> bool {
        let is_granted = self.decision.as_ref().is_some_and(|decision| decision.grant_id.is_some());
        self.envelope.approval.present || is_granted || self.envelope.context.leg.is_some_and(|leg| leg.approved)
    }

    /// The hold that it has just raised, much as core has it.
    pub(crate) fn raised_hold(&self, now: Timestamp) -> Option<Hold> {
        let decision = self.decision.as_ref()?;
        let mut envelope = serde_json::to_value(&self.envelope).ok()?;
        envelope["provenance"]["held_because"] = decision.reason.as_str().into();
        let expires_ts = decision.expires_ts.as_ref().and_then(|text| text.parse().ok()).unwrap_or(now);
        Some(Hold::pending(decision.raised_hold()?.to_owned(), envelope, decision, now, expires_ts))
    }

    /// Waits for the decision that runs beside an observed call.
    pub(super) async fn observed(&mut self) {
        let Some(observation) = &mut self.observation else { return };
        if let Ok((signed, decision, core_time)) = observation.await {
            (self.envelope, self.core_time) = (signed, core_time);
            match decision {
                Ok(decision) => self.decision = Some(decision),
                Err(error) => self.core_error = Some(error),
            }
        }
        self.observation = None;
    }
}

/// The W3C form. Anything else from a caller stays out of core's logs.
pub(crate) fn is_traceparent(text: &str) -> bool {
    text.split('-').map(str::len).eq([2, 32, 16, 2])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}
