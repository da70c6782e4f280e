//! What must be done before an allowed call runs. What cannot be done blocks the call.

mod audit_full;
mod handler;
mod obligation;
mod obliged_call;
mod rate_limit;
mod redact;

pub(crate) use handler::Handler;
pub(super) use obligation::Setting;
use obligation::{Obligation, Stage};
pub use obliged_call::ObligedCall;
#[cfg(fuzzing)]
pub use redact::checks::check_redaction;

use super::{Case, Refusal};
use crate::decision::{Mode, Verdict};
use crate::model::Mask;
use crate::support::error::{Error, Result};

/// All that this gateway can honour.
pub(crate) struct Obligations(Vec<Box<dyn Obligation>>);

impl Default for Obligations {
    fn default() -> Self {
        Self(vec![
            // The built-in ones, a line for each.
            Box::new(audit_full::AuditFull),
            Box::new(rate_limit::RateLimiter::default()),
            Box::new(redact::RedactPii),
        ])
    }
}

impl Obligations {
    /// The built-in ones, and those that a program has added.
    pub(crate) fn with_handlers(handlers: Vec<(String, Handler)>) -> Result<Self> {
        let mut all = Self::default();
        for (name, handler) in handlers {
            if all.knows(&name) {
                return Err(Error::new(format!("the obligation '{name}' already has a handler")));
            }
            all.0.push(Box::new(handler::Handled { name, handler }));
        }
        Ok(all)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.0.iter().map(|obligation| obligation.name().to_owned()).collect()
    }

    fn knows(&self, name: &str) -> bool {
        self.0.iter().any(|obligation| obligation.name() == name)
    }

    /// By stage, and within a stage in the order in which the decision names them.
    fn named(&self, names: &[String]) -> Vec<&dyn Obligation> {
        if names.is_empty() {
            return Vec::new();
        }
        let place = |obligation: &dyn Obligation| names.iter().position(|name| name == obligation.name());
        let mut named =
            Vec::from_iter(self.0.iter().map(Box::as_ref).filter(|obligation| place(*obligation).is_some()));
        named.sort_by_key(|obligation| (obligation.stage(), place(*obligation)));
        named
    }

    fn check_all_are_known(&self, names: &[String]) -> Result<(), Refusal> {
        names
            .iter()
            .find(|name| !self.knows(name))
            .map_or(Ok(()), |unknown| Err(Refusal::unsupported_obligation(unknown)))
    }

    /// It fails for a name that is not known, which might stand for a mask.
    pub(super) fn mask(&self, names: &[String]) -> Result<Option<Mask>, Refusal> {
        self.check_all_are_known(names)?;
        Ok(self.named(names).iter().find_map(|obligation| obligation.mask()))
    }

    /// Honours those that only check, before an approval is spent on a call that one of them would refuse.
    pub(super) async fn honour_early(
        &self,
        names: &[String],
        case: &mut Case,
        setting: Setting<'_>,
    ) -> Result<(), Refusal> {
        self.check_all_are_known(names)?;
        for obligation in self.named(names).into_iter().filter(|obligation| obligation.stage() == Stage::Check) {
            if !case.honoured_early.iter().any(|name| name == obligation.name()) {
                obligation.honour(case, setting).await?;
                case.honoured_early.push(obligation.name().into());
            }
        }
        Ok(())
    }

    pub(super) async fn honour(&self, case: &mut Case, setting: Setting<'_>) -> Result<(), Refusal> {
        case.mask = self.mask(&case.obligations)?;
        let named = self.named(&case.obligations);
        named.iter().for_each(|obligation| obligation.mark(case));
        for obligation in named.into_iter().filter(|it| !case.honoured_early.iter().any(|name| name == it.name())) {
            obligation.honour(case, setting).await?;
        }
        Ok(())
    }

    /// Notes an observed call that enforce would refuse for want of a setting, which no report could tell later.
    pub(super) fn foresee(&self, case: &mut Case, setting: Setting<'_>) {
        let is_observed = case.envelope.context.mode == Mode::Observe;
        let Some(allow) = case.decision.as_ref().filter(|it| is_observed && it.verdict == Verdict::Allow) else {
            return;
        };
        if let Some(lacking) = self.named(&allow.obligations).iter().find(|obligation| !obligation.is_set_up(setting)) {
            case.would_refuse.get_or_insert_with(|| lacking.name().into());
        }
    }
}
