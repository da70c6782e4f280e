//! Writes and reads the id that a client gets for a task: a version, the task as JSON, and a signature.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::key::TaskKey;
use crate::decision::Agent;
use crate::model::Task;
use crate::support::limits;

const VERSION: &str = "v1.";

/// The owner is signed with the task, but need not be carried: whoever presents the id is known.
fn signed(body: &str, owner: &Agent) -> Vec<u8> {
    serde_json::to_vec(&(body, &owner.id, &owner.on_behalf_of)).unwrap_or_default()
}

impl TaskKey {
    pub(super) fn signed_id(&self, task: &Task, owner: &Agent) -> String {
        let body = [VERSION, &URL_SAFE_NO_PAD.encode(serde_json::to_vec(task).unwrap_or_default())].concat();
        let signature = URL_SAFE_NO_PAD.encode(hmac::sign(&self.get(), &signed(&body, owner)));
        format!("{body}.{signature}")
    }

    /// `None` unless it was made for `owner`, under this key.
    pub(crate) fn task_of(&self, signed_id: &str, owner: &Agent) -> Option<Task> {
        let (body, signature) =
            signed_id.rsplit_once('.').filter(|_| signed_id.len() <= limits::SMALL_MESSAGE_BYTES)?;
        let task = body.strip_prefix(VERSION)?;
        hmac::verify(&self.get(), &signed(body, owner), &URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(task).ok()?).ok()
    }
}
