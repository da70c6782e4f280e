//! The verdict on a call that claims no approval: a rule's `deny`, the policy with its budgets, a grant, a rule's `hold`.

use super::call::Call;
use super::state::{Account, Charge};
use super::{Rules, decision, ledger};
use crate::decision::{Decision, Grant, GrantScope, Ruling, Then, Verdict};
use crate::local_core::failure::Failure;
use crate::local_core::policy::{Budgets, Leeway};

impl Rules {
    /// A person's earlier word can stand in for a hold: on the call's first leg, or in a grant.
    pub(super) fn verdict_with_grants(
        &self,
        call: &Call,
        account: &Account,
        grants: &[Grant],
    ) -> Result<Decision, Failure> {
        let answer = Decision { grant_id: None, ..self.verdict(call, account)? };
        let allowed = |rule, reason: String, grant_id| Decision {
            obligations: answer.obligations.clone(),
            grant_id,
            ..decision(String::new(), Verdict::Allow, rule, reason)
        };
        if answer.verdict != Verdict::RequireApproval {
            return Ok(answer);
        }
        if call.continues_an_approved_call() {
            return Ok(allowed(
                "reeflex.policy/approved_continuation",
                "a person approved the first leg of this call".into(),
                None,
            ));
        }
        let scope = GrantScope::of(&call.envelope, &answer.rule).ok();
        let Some(grant) = scope.and_then(|scope| grants.iter().find(|grant| grant.scope.covers(&scope))) else {
            return Ok(answer);
        };
        // The base policy looks at a call's class before its budgets, and a grant lifts only the first.
        match self.ask_policy(call, account, true)? {
            held if held.is_for_a_budget() => Ok(Decision { grant_id: None, ..held }),
            _ => Ok(allowed(
                "reeflex.policy/granted",
                format!("{} has granted calls of this kind", grant.granted_by),
                Some(grant.id.clone()),
            )),
        }
    }

    fn verdict(&self, call: &Call, account: &Account) -> Result<Decision, Failure> {
        let by_rule = |verdict, ruling: &Ruling| {
            decision(String::new(), verdict, format!("reeflex.rule/{}", ruling.rule_name()), ruling.reason())
        };
        if let Some(ruling) = call.ruled(Then::Deny) {
            return Ok(by_rule(Verdict::Deny, ruling));
        }
        let is_allowed = self.honoured(call).is_some_and(|ruling| ruling.then == Some(Then::Allow));
        let answer = self.ask_policy(call, account, is_allowed)?;
        Ok(match call.ruled(Then::Hold).filter(|_| answer.verdict == Verdict::Allow) {
            Some(ruling) => Decision { obligations: answer.obligations, ..by_rule(Verdict::RequireApproval, ruling) },
            None => answer,
        })
    }

    fn ask_policy(&self, call: &Call, account: &Account, is_lifted: bool) -> Result<Decision, Failure> {
        let (restored, has_profile) = (call.with_true_class(), self.has_profile(call));
        let extended =
            (!account.extensions.is_empty()).then(|| self.budgets(has_profile).extended(&account.extensions));
        let leeway = Leeway {
            is_lifted: is_lifted || restored.is_some(),
            has_profile,
            charges_only_changes: self.charges_only_changes(call),
            extended: extended.as_ref(),
        };
        let cumulative = ledger::cumulative(&account.totals, self.settings.window_seconds);
        let answer = self.policy.evaluate(restored.as_ref().unwrap_or(&call.envelope), &cumulative, leeway);
        answer.map_err(|cause| Failure::new(500, "fail_closed", format!("the policy failed: {cause}")))
    }

    fn budgets(&self, has_profile: bool) -> &Budgets {
        if has_profile { &self.settings.profile_budgets } else { &self.settings.budgets }
    }

    /// Ends the reason of a budget's hold. `charges` are the session's, in the order in which they expire.
    pub(crate) fn when_it_frees(&self, call: &Call, charges: &[Charge], extensions: &[String]) -> String {
        let is_held_with = |left: &[Charge]| {
            let account = Account { totals: ledger::totals(left), extensions: extensions.to_vec() };
            self.verdict(call, &account).is_ok_and(|answer| answer.is_for_a_budget())
        };
        if is_held_with(&[]) {
            return "; this call is over it by itself, so waiting will not free it".into();
        }
        let starts = Vec::from_iter(0..charges.len());
        let expired = starts.partition_point(|start| is_held_with(charges.get(*start..).unwrap_or_default()));
        let last = expired.checked_sub(1).and_then(|last| charges.get(last));
        let at = last.and_then(Charge::freed_at);
        at.map(|at| format!("; it frees at {at}")).unwrap_or_default()
    }
}
