//! Recognises a repeated call, since a client does not say which hold it is retrying.

use std::sync::Arc;

use serde_json::{Number, Value};

use crate::decision::Envelope;
use crate::decision::canonical::{Sorted, sha256};

/// Equal for two envelopes if an approval of one covers the other.
///
/// It leaves out the verb, which core rewrites, and `target.ref`, which the arguments' digest covers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CallKey(pub Arc<str>);

impl CallKey {
    pub(super) fn of(envelope: &Envelope) -> Self {
        let Envelope { action, agent, axes, magnitude, params, target, .. } = envelope;
        let place = (&target.kind, &target.system, &target.upstream, &target.upstream_sha256);
        let target = (&target.arguments_sha256, target.environment, place);
        let amount = params.amount.as_ref().and_then(Number::as_f64);
        Self(sha256(&(&agent.id, &agent.on_behalf_of, &action.ability, target, axes, magnitude.count, amount)).into())
    }

    /// Of an envelope as core keeps it. It hashes the same JSON as [`CallKey::of`].
    pub(super) fn of_stored(envelope: &Value) -> Self {
        let (agent, target) = (&envelope["agent"], &envelope["target"]);
        let place = ["kind", "system", "upstream", "upstream_sha256"].map(|key| &target[key]);
        let target = (&target["arguments_sha256"], &target["environment"], place);
        let (ability, axes) = (&envelope["action"]["ability"], Sorted(&envelope["axes"]));
        let (count, amount) = (&envelope["magnitude"]["count"], envelope["params"]["amount"].as_f64());
        Self(sha256(&(&agent["id"], &agent["on_behalf_of"], ability, target, axes, count, amount)).into())
    }
}
