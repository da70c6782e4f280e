//! Loads the base policy or an operator's folder of Rego, and asks it for a verdict.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use regorus::utils::limits::ExecutionTimerConfig;
use regorus::{Engine, Value as Rego};
use serde_json::{Value, json};

use super::Settings;
use crate::decision::Decision;
use crate::support::error::{Context, Error, Result};

const ENTRY_POINT: &str = "data.reeflex.policy.decision";
/// Other processes wait for the database while a policy runs.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// All that the base policy reads of an envelope, besides the amount and its currency.
const BASE_INPUT: [&str; 5] = ["action", "axes", "magnitude", "provenance", "target"];

pub(super) struct Policy {
    engine: Engine,
    budgets: Rego,
    is_custom: bool,
}

impl Policy {
    pub(super) fn load(settings: &Settings) -> Result<Self> {
        let mut engine = Engine::new();
        let budgets = to_rego(&json!(settings.budgets));
        let Some(folder) = &settings.policy_dir else {
            engine.add_policy("base.rego".into(), include_str!("base.rego").into()).map_err(rego_error)?;
            return Ok(Self { engine, budgets, is_custom: false });
        };
        // As in OPA, a built-in that is given the wrong type is undefined, not an error.
        engine.set_strict_builtin_errors(false);
        engine.set_execution_timer_config(ExecutionTimerConfig { limit: TIME_LIMIT, check_interval: NonZeroU32::MIN });
        add_folder(&mut engine, folder, &[])?;
        engine.compile_with_entrypoint(&ENTRY_POINT.into()).map_err(|cause| {
            rego_error(cause)
                .within(format_args!("the policy in {} cannot be used", folder.display()))
                .with_hint("its .rego files must define `decision` in `package reeflex.policy`")
        })?;
        Ok(Self { engine, budgets, is_custom: true })
    }

    pub(super) fn is_custom(&self) -> bool {
        self.is_custom
    }

    pub(super) fn evaluate(&mut self, envelope: &Value, cumulative: &Value) -> Result<Decision> {
        let parts = envelope.as_object().into_iter().flatten();
        let mut input: BTreeMap<Rego, Rego> = parts
            .filter(|(part, _)| self.is_custom || BASE_INPUT.contains(&part.as_str()))
            .map(|(part, value)| (part.as_str().into(), to_rego(value)))
            .collect();
        input.entry("params".into()).or_insert_with(|| {
            BTreeMap::from(["amount", "currency"].map(|key| (key.into(), to_rego(&envelope["params"][key])))).into()
        });
        input.insert("cumulative".into(), to_rego(cumulative));
        input.insert("budgets".into(), self.budgets.clone());
        self.engine.set_input(input.into());
        match self.engine.eval_rule(ENTRY_POINT.into()).map_err(rego_error)? {
            Rego::Undefined => Err(Error::new(format!("{ENTRY_POINT} is undefined for this call"))),
            answer => Decision::parse(&serde_json::to_vec(&answer).context(ENTRY_POINT)?).context(ENTRY_POINT),
        }
    }
}

/// Loads what `opa eval -d` would: Rego, and JSON or YAML as data under the names of its folders.
fn add_folder(engine: &mut Engine, folder: &Path, data_path: &[&str]) -> Result<()> {
    let unreadable = format!("cannot read the policy folder {}", folder.display());
    for entry in std::fs::read_dir(folder).context(&unreadable)? {
        let entry = entry.context(&unreadable)?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        // Editors and Kubernetes mounts keep second copies under hidden names.
        if name.starts_with('.') || name.ends_with("_test.rego") {
            continue;
        }
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let data: Value = match extension.to_str() {
            _ if path.is_dir() => {
                add_folder(engine, &path, &[data_path, &[name.as_str()]].concat())?;
                continue;
            }
            Some("rego") => {
                engine.add_policy(path.display().to_string(), read(&path)?).map_err(rego_error)?;
                continue;
            }
            Some("json") => serde_json::from_str(&read(&path)?).context(path.display())?,
            Some("yaml" | "yml") => serde_yaml::from_str(&read(&path)?).context(path.display())?,
            _ => continue,
        };
        let nested = data_path.iter().rev().fold(data, |inner, name| json!({ *name: inner }));
        engine.add_data(to_rego(&nested)).map_err(|cause| rego_error(cause).within(path.display()))?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path).context(format_args!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Regorus draws the offending line over several, and our errors have one.
fn rego_error(cause: impl std::fmt::Display) -> Error {
    let message = format!("{cause:#}");
    let is_drawing = |line: &&str| line.trim_start().trim_start_matches(char::is_numeric).trim_start().starts_with('|');
    let lines = message.lines().filter(|line| !line.trim().is_empty() && !is_drawing(line));
    Error::new(lines.map(|line| line.trim().trim_start_matches("--> ")).collect::<Vec<_>>().join(": "))
}

/// Borrows, where regorus's own conversion would need a copy of the envelope.
fn to_rego(value: &Value) -> Rego {
    match value {
        Value::Null => Rego::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match (number.as_i64(), number.as_u64(), number.as_f64()) {
            (Some(whole), ..) => whole.into(),
            (_, Some(whole), _) => whole.into(),
            (.., real) => real.map_or(Rego::Null, Rego::from),
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_rego).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key.as_str().into(), to_rego(value))).collect::<BTreeMap<_, _>>().into()
        }
    }
}
