//! Who may approve or reject a hold, and recording that they did.

use jiff::Timestamp;
use rusqlite::Connection;

use super::refusal::Refusal;
use super::{Settings, holds, identity};
use crate::decision::{Hold, HoldStatus, Principal, Resolution, ResolveRequest};

/// What shows that the caller is the principal that they name.
pub(super) enum Credential {
    /// A resolver token, which belongs to this principal.
    Of(Principal),
    /// Their word is taken, and recorded as unverified.
    NotNeeded,
    Missing,
}

pub(super) fn resolve(
    database: &Connection,
    settings: &Settings,
    id: &str,
    request: ResolveRequest,
    credential: Credential,
) -> rusqlite::Result<Result<Hold, Refusal>> {
    let now = Timestamp::now();
    let resolved = resolved(holds::find(database, id, now)?, settings, request, credential, now);
    if let Ok(hold) = &resolved {
        holds::update(database, hold)?;
    }
    Ok(resolved)
}

fn resolved(
    hold: Option<Hold>,
    settings: &Settings,
    request: ResolveRequest,
    credential: Credential,
    now: Timestamp,
) -> Result<Hold, Refusal> {
    let named = Principal { kind: request.principal.kind.trim().into(), id: request.principal.id.trim().into() };
    if named.kind.is_empty() || named.id.is_empty() {
        return Err(Refusal::new(400, "invalid_request", "principal.type and principal.id are required"));
    }
    let hold = hold.ok_or_else(|| Refusal::new(404, "not_resolvable", "there is no such hold"))?;
    if hold.status != HoldStatus::Pending {
        return Err(Refusal::new(409, "not_resolvable", format!("the hold is {}, not pending", hold.status.as_str())));
    }
    let rule = hold.rule_id.rsplit('/').next().unwrap_or_default();
    if rule == "irreversible_systemic_prod" {
        return Err(Refusal::new(403, "rule_not_resolvable", format!("nobody may resolve a hold of {}", hold.rule_id)));
    }
    check_type(&named, rule, settings)?;
    let (approver, verified) = verify(named, credential)?;
    check_type(&approver, rule, settings)?;
    if identity::is_actor(&approver, &hold.envelope) {
        let reason = format!("{} made this call or had it made, so someone else must resolve it", approver.id);
        return Err(Refusal::new(403, "actor_is_approver", reason));
    }
    Ok(Hold {
        status: match request.decision {
            Resolution::Approve => HoldStatus::Approved,
            Resolution::Reject => HoldStatus::Rejected,
        },
        decided_by: Some(format!("{}:{}", approver.kind, approver.id)),
        decided_by_verified: verified,
        decided_ts: Some(holds::time(now.as_second())),
        reason: request.reason,
        ..hold
    })
}

fn check_type(principal: &Principal, rule: &str, settings: &Settings) -> Result<(), Refusal> {
    let listed = settings.resolver_types.get(rule).or_else(|| settings.resolver_types.get("default"));
    if listed.map_or(principal.kind == "human", |types| types.contains(&principal.kind)) {
        return Ok(());
    }
    let reason = format!("a principal of type '{}' may not resolve a hold of {rule}", principal.kind);
    Err(Refusal::new(403, "principal_type_not_allowed", reason))
}

fn verify(named: Principal, credential: Credential) -> Result<(Principal, bool), Refusal> {
    match credential {
        Credential::NotNeeded => Ok((named, false)),
        Credential::Of(owner) if identity::is_same_principal(&owner, &named) => Ok((owner, true)),
        Credential::Of(owner) => {
            let reason = format!("this token belongs to {}, not to {}", owner.id, named.id);
            Err(Refusal::new(403, "principal_mismatch", reason))
        }
        Credential::Missing => {
            let reason = format!("only a token from REEFLEX_RESOLVER_TOKENS can show that this is {}", named.id);
            Err(Refusal::new(403, "principal_not_verified", reason))
        }
    }
}
