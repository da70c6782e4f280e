//! The bundled core's settings, from the config file and reeflex-core's own variables.

use std::num::NonZeroU32;

use serde::de::DeserializeOwned;

use crate::config::{self, DatabaseUrl, LocalCoreSection, MoneyBudget, environment, state_folder, yaml};
use crate::decision::Profile;
use crate::local_core::Settings;
use crate::local_core::policy::Budgets;
use crate::support::error::{Error, Result};
use crate::support::scalars::Switch;

pub(crate) fn settings(section: &LocalCoreSection) -> Result<Settings> {
    let seconds = |name, default| environment::parsed(name).map(|set| set.map_or(default, NonZeroU32::get));
    Ok(Settings {
        state_dir: state_folder::choose(section.state_dir.as_deref()),
        database: DatabaseUrl::from_env(),
        policy_dir: environment::path("REEFLEX_POLICY_DIR").or_else(|| section.policy_dir.clone()),
        budgets: budgets(&section.budgets, Profile::Strict)?,
        profile: section.profile,
        profile_budgets: budgets(&section.budgets, section.profile.unwrap_or(Profile::Strict))?,
        charge: section.charge,
        window_seconds: seconds("REEFLEX_WINDOW_SECONDS", 3600)?,
        hold_ttl_seconds: seconds("REEFLEX_HOLD_TTL_SECONDS", 4 * 3600)?,
        frozen: environment::parsed("REEFLEX_FREEZE")?.is_some_and(|Switch(on)| on),
        resolver_types: json_variable("REEFLEX_RESOLUTION_POLICY", r#"{"default": ["human"]}"#)?,
    })
}

fn budgets(chosen: &config::Budgets, profile: Profile) -> Result<Budgets> {
    let mut budgets = Budgets::of(profile);
    budgets.deletions = chosen.deletions.unwrap_or(budgets.deletions);
    budgets.external_sends = chosen.external_sends.unwrap_or(budgets.external_sends);
    budgets.objects_touched = chosen.objects_touched.unwrap_or(budgets.objects_touched);
    match &chosen.money {
        None => {}
        Some(MoneyBudget::Each(limit)) => {
            budgets.money.clear();
            budgets.money_in_other_currencies = limit.get();
        }
        Some(MoneyBudget::ByCurrency(limits)) => {
            for (code, limit) in limits {
                if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                    return Err(Error::new(format!("local_core.budgets.money: '{code}' is not a currency code"))
                        .with_hint("use three letters, such as EUR"));
                }
                budgets.money.insert(code.to_uppercase(), limit.get());
            }
        }
    }
    Ok(budgets)
}

/// A variable that holds JSON, or the path of a file of it. Errors never quote it: it may hold tokens.
pub(crate) fn json_variable<T: DeserializeOwned + Default>(name: &str, example: &str) -> Result<T> {
    let Some(value) = environment::parsed::<String>(name)? else { return Ok(T::default()) };
    let invalid = |problem: String| {
        Error::new(format!("{name} {problem}")).with_hint(format!("set it to JSON like {example}, or to a file of it"))
    };
    let text = match std::path::Path::new(&value) {
        _ if value.starts_with('{') => value,
        path if path.is_file() => yaml::read_text(path)?,
        _ => return Err(invalid("is neither a JSON object nor the path of a file".into())),
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
        // Only serde's messages about types quote the input.
        invalid(if cause.is_data() {
            format!(
                "has a missing field or a value of the wrong type at line {} column {}",
                cause.line(),
                cause.column()
            )
        } else {
            format!("is not valid JSON: {cause}")
        })
    })
}
