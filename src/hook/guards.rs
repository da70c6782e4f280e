//! A rule's `deny`, and a mapping's `confirm` and `cooldown_ms`. They can only refuse, and do so before core is asked.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::turns::{Turn, Turns};
use super::{Case, Refusal};
use crate::decision::Then;
use crate::support::platform::uptime;

#[derive(Default)]
pub(super) struct Guards {
    /// By `uptime`, so that a machine that has slept has cooled down too.
    last_dispatch: Mutex<HashMap<Arc<str>, Duration>>,
    turns: Turns,
}

/// Keeps other calls to a tool with a cooldown waiting, until this one is dispatched or refused.
pub(super) struct CooldownTurn<'a> {
    guards: &'a Guards,
    turn: Option<(Arc<str>, Turn)>,
}

impl CooldownTurn<'_> {
    pub(super) fn dispatching(self) {
        if let Some((tool, _turn)) = self.turn {
            self.guards.start_cooling(tool);
        }
    }
}

impl Guards {
    pub(super) async fn check(&self, case: &Case) -> Result<CooldownTurn<'_>, Refusal> {
        admissible(case)?;
        let Some(cooldown) = cooldown_of(case) else { return Ok(CooldownTurn { guards: self, turn: None }) };
        let turn = self.turns.take(&case.tool).await;
        self.has_cooled(case, cooldown)?;
        Ok(CooldownTurn { guards: self, turn: Some((case.tool.clone(), turn)) })
    }

    /// Logs what `check` would refuse, and returns that guard's name.
    pub(super) fn observe(&self, case: &Case) -> Option<String> {
        let cooled = |cooldown| self.has_cooled(case, cooldown).map(|()| self.start_cooling(case.tool.clone()));
        let refusal = admissible(case).and_then(|()| cooldown_of(case).map_or(Ok(()), cooled)).err()?;
        tracing::info!("observe mode -- would refuse '{}': {}", case.tool, refusal.text);
        Some(refusal.detail)
    }

    fn has_cooled(&self, case: &Case, cooldown: Duration) -> Result<(), Refusal> {
        match self
            .last_dispatch
            .lock()
            .get(&case.tool)
            .and_then(|at| cooldown.checked_sub(uptime().saturating_sub(*at)))
        {
            Some(wait) if !wait.is_zero() => Err(Refusal::cooling_down(&case.tool, wait)),
            _ => Ok(()),
        }
    }

    fn start_cooling(&self, tool: Arc<str>) {
        self.last_dispatch.lock().insert(tool, uptime());
    }
}

/// A leg that its upstream asked for is no further call.
fn cooldown_of(case: &Case) -> Option<Duration> {
    case.class.guards.cooldown.filter(|_| case.continues.is_none())
}

fn admissible(case: &Case) -> Result<(), Refusal> {
    if let Some(ruling) = case.envelope.ruled(Then::Deny) {
        return Err(Refusal::denied_by_rule(ruling.rule_name(), &ruling.reason()));
    }
    let Some(argument) = &case.class.guards.confirm else { return Ok(()) };
    if case.is_confirmed { Ok(()) } else { Err(Refusal::unconfirmed(&case.tool, argument)) }
}
