//! Sends a person's decision to core: on a hold, or on a grant.

use super::errors::{explain, explain_read};
use super::form::Choice;
use crate::decision::decider::user_name;
use crate::decision::{Addition, Core, CoreError, Grant, GrantTerm, Hold, Principal, Resolution, ResolveRequest};
use crate::support::error::{Error, Result};

const TOKEN: &str = "REEFLEX_APPROVER_TOKEN";
const THROUGH_THE_CLIENT: &str = "answered in the chat, through the agent's MCP client";

pub(crate) struct PersonsDecision {
    pub resolution: Resolution,
    pub grant: Option<GrantTerm>,
    pub by: String,
    pub reason: Option<String>,
}

pub(crate) async fn resolve(core: &dyn Core, id: &str, decided: PersonsDecision) -> Result<Hold> {
    send(core, id, decided).await?.map_err(|cause| explain(cause, TOKEN))
}

/// In the name of this user or, on a remote core, of the token's owner.
pub(crate) async fn resolve_from_chat(core: &dyn Core, id: &str, Choice { resolution, grant }: Choice) -> Result<Hold> {
    let decided = |by| PersonsDecision { resolution, grant, by, reason: Some(THROUGH_THE_CLIENT.into()) };
    match send(core, id, decided(user_name())).await? {
        Ok(hold) => Ok(hold),
        Err(cause) => match token_owner(&cause) {
            Some(owner) => resolve(core, id, decided(owner)).await,
            None => Err(explain(cause, TOKEN)),
        },
    }
}

/// A request must name the token's owner, and the contract tells that name only in the refusal of another.
fn token_owner(refusal: &CoreError) -> Option<String> {
    let CoreError::Refused { detail, .. } = refusal else { return None };
    let reason = detail.strip_prefix("principal_mismatch")?;
    let between = |start, end| Some(reason.split_once(start)?.1.split_once(end)?.0);
    let of_reeflex_core =
        between(" does not match ", ", the principal bound").and_then(|name| name.strip_prefix("human:"));
    of_reeflex_core.or_else(|| between("this token belongs to ", ", not to ")).map(str::to_owned)
}

/// The outer error says that core lacks what is asked for. reeflex-core would pass over a grant, and approve once.
pub(super) async fn send(core: &dyn Core, id: &str, decided: PersonsDecision) -> Result<Result<Hold, CoreError>> {
    let PersonsDecision { resolution, grant, by, reason } = decided;
    if grant.is_some() {
        require(core, Addition::Grants).await?;
    } else if resolution == Resolution::Withdraw {
        require(core, Addition::Withdraw).await?;
    }
    let (principal, reason) =
        (Principal { kind: "human".into(), id: by }, reason.filter(|reason| !reason.trim().is_empty()));
    Ok(core.resolve(id, &ResolveRequest { decision: resolution, principal, reason, grant }).await)
}

pub(crate) async fn grants(core: &dyn Core) -> Result<Vec<Grant>> {
    require(core, Addition::Grants).await?;
    core.grants().await.map_err(explain_read)
}

pub(crate) async fn revoke(core: &dyn Core, id: &str) -> Result<Grant> {
    core.revoke(id).await.map_err(|cause| explain(cause, TOKEN))
}

async fn require(core: &dyn Core, addition: Addition) -> Result<()> {
    if core.capabilities().await.map_err(explain_read)?.has(addition) {
        return Ok(());
    }
    let (lack, meanwhile) = match addition {
        Addition::Approvers => ("cannot count approvers", "one approval is enough"),
        Addition::Grants => ("has no grants", "approve each call by itself"),
        Addition::Vouching => ("lets no token vouch for people", "each approver needs a token of their own"),
        Addition::Withdraw => ("cannot withdraw a decision", "the decision ends when its hold expires"),
    };
    Err(Error::new(format!("this core {lack}, so nothing was changed")).with_hint(format!(
        "that needs the bundled core (`core: local`, or `reeflex-mcp core`); on reeflex-core, {meanwhile}"
    )))
}
