//! Turns a call into its class, its rule and its Action Envelope.
//!
//! This is a pure function, so that serving a call and explaining one cannot differ.

pub(super) mod also_sent;
mod arguments;
mod grantable;
mod secret_arguments;

use std::sync::Arc;

use serde_json::Value;

use self::arguments::ArgumentsCopy;
use crate::classify::{Class, Classifier};
use crate::decision::{
    Action, Agent, Approval, BlastRadius, Context, Envelope, Environment, Facts, Magnitude, Meta, Mode, Params, Target,
    Then,
};
use crate::model::{RoutedCall, ToolCall};
use crate::rules::{Cause, Judgement, KindOf, Rulebook, Surroundings};
use crate::support::budget::FROM_CLIENTS;
use crate::support::text::clip;
use crate::wire::{Json, JsonRef, JsonWriter, Settled};

const REFERENCE_ARGUMENTS: [&str; 5] = ["id", "path", "name", "ref", "key"];
const REFERENCE_BYTES: usize = 256;

/// The rules in force, and what they know of this machine.
#[derive(Clone)]
pub(crate) struct Scene {
    pub rulebook: Arc<Rulebook>,
    pub around: Surroundings,
    /// The config's. A tool's mapping may exempt it from enforcement.
    pub mode: Mode,
    /// The bundled core has a policy of the operator's own, which may hold any call.
    pub has_custom_policy: bool,
}

pub(crate) struct Assessment {
    pub class: Class,
    /// Those of the class, and those that the rules found.
    pub facts: Facts,
    pub causes: Vec<Cause>,
    /// With no nonce or time yet.
    pub envelope: Envelope,
    /// The one reading of the call that the class and the envelope describe. Only this may be sent.
    pub call: ToolCall,
    /// The digest of its arguments alone, which all its legs share.
    pub arguments_sha256: String,
    /// The argument that its `confirm` guard names is `true`.
    pub is_confirmed: bool,
}

/// A call that is served is classified by [`Classifier::classify`]. A listing and a replay know less of it.
pub(crate) fn assess(
    routed: RoutedCall,
    agent: Agent,
    scene: &Scene,
    classify: impl FnOnce(&Classifier, &str, JsonRef<'_>) -> Class,
) -> Assessment {
    let RoutedCall { full_name, upstream, classifier, mut call } = routed;
    let canonical = settle(&mut call.arguments).unwrap_or(Json::EMPTY_OBJECT);
    let answers = settle(&mut call.input_responses);
    let arguments = call.arguments.as_ref().map_or(JsonRef::EMPTY_OBJECT, Json::view);
    let class = classify(&classifier, &call.name, arguments);
    let environment = upstream.target.environment;
    let Judgement { ruling, facts, causes } = scene.rulebook.judge(&full_name, &class, environment, &scene.around);
    let is_confirmed = class.guards.confirm.as_ref().and_then(|name| arguments.get(name)?.as_bool()) == Some(true);
    let mode = if class.guards.observe_only { Mode::Observe } else { scene.mode };
    let (tool, system) = (&call.name, &upstream.target.system);
    let copy = ArgumentsCopy::of(canonical.view(), &classifier.programs_of(tool));
    let may_be_granted = mode == Mode::Enforce && (scene.has_custom_policy || !causes.is_empty());
    let (around, folders, with_every_part) = (&scene.around, classifier.folders(), scene.has_custom_policy);
    let kind = KindOf { tool: &full_name, class: &class, facts, around, folders, with_every_part };
    let kind = may_be_granted.then(|| {
        grantable::narrowed(kind.under(&scene.rulebook)?, &class, canonical.view(), &classifier.programs_of(tool))
    });
    let arguments_sha256 = canonical.sha256();
    let mut envelope = Envelope {
        action: Action { ability: [system, "/", tool].concat(), namespace: system.clone(), verb: class.verb },
        agent,
        approval: Approval::default(),
        axes: class.axes.into(),
        context: Context {
            classification_source: class.source.as_str(),
            destination: None,
            gateway: "reeflex-mcp",
            groups: scene.around.groups.clone(),
            kind: kind.flatten(),
            leg: None,
            mode,
            obligations: Vec::new(),
            ruling,
            traceparent: None,
            twin_of: None,
            upstream: upstream.name.clone(),
        },
        magnitude: Magnitude { count: class.count },
        meta: Meta::default(),
        target: Target {
            arguments_sha256: leg_digest(&canonical, answers.as_ref(), &call)
                .unwrap_or_else(|| arguments_sha256.clone()),
            destination: None,
            environment,
            kind: tool.clone(),
            reference: reference(&copy.value),
            system: system.clone(),
            upstream: upstream.name.clone(),
            upstream_sha256: upstream.sha256.clone(),
        },
        params: Params {
            also_sent: None,
            also_sent_shortened: false,
            amount: class.money.as_ref().map(|money| money.amount.clone()),
            arguments: copy.value,
            arguments_masked: copy.masked,
            arguments_shortened: copy.shortened,
            currency: class.money.as_ref().map(|money| money.currency.clone()),
            tool_name: tool.clone(),
            upstream: upstream.name.clone(),
        },
        reeflex_version: "0.1",
        trajectory_ref: (),
    };
    if envelope.ruled(Then::Hold).is_some() && !is_never_allowed(&class, environment) {
        envelope.ask_for_a_person();
    }
    Assessment { class, facts, causes, envelope, call, arguments_sha256, is_confirmed }
}

/// A `hold` must not soften this denial. The floor is only a guess, so it may.
fn is_never_allowed(class: &Class, environment: Environment) -> bool {
    let is_systemic = class.axes.are_drastic() && class.axes.blast_radius == BlastRadius::Systemic;
    is_systemic && environment == Environment::Production && !class.source.is_unmapped_floor()
}

/// Leaves the payload with one reading, and returns its canonical form.
fn settle(payload: &mut Option<Json>) -> Option<Json> {
    let Settled { json, canonical } = payload.take()?.settle(&FROM_CLIENTS);
    *payload = Some(json);
    Some(canonical)
}

/// Of canonical JSON. A later leg is hashed as an array, so that it cannot pass for any first leg.
fn leg_digest(arguments: &Json, answers: Option<&Json>, call: &ToolCall) -> Option<String> {
    if !call.is_later_leg() {
        return None;
    }
    let state = call.request_state.as_ref().map(|state| state.view().canonical());
    let mut leg = JsonWriter::with_capacity(call.len() + 16);
    leg.array(|leg| {
        for part in [Some(arguments), answers, state.as_ref()] {
            leg.value(part.map_or(JsonRef::NULL, Json::view));
        }
    });
    Some(leg.finish().sha256())
}

fn reference(arguments: &Value) -> Option<String> {
    REFERENCE_ARGUMENTS.iter().find_map(|name| match arguments.get(name)? {
        Value::String(text) => Some(clip(text, REFERENCE_BYTES).to_owned()),
        Value::Number(number) => Some(clip(number.as_str(), REFERENCE_BYTES).to_owned()),
        _ => None,
    })
}
