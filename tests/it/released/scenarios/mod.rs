//! Plays each scenario of a release on today's binary, and compares what happens with what that release did.

mod comparison;
mod outputs;
mod placeholders;
mod removing;
mod stage;
mod stored;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::comparison::Leeway;
use self::stage::Stage;
use super::FOLDER;

const RELEASES: [&str; 1] = ["0.2.0"];

macro_rules! scenarios {
    ($($name:ident),+) => {
        const NAMES: &[&str] = &[$(stringify!($name)),+];
        $(
            #[tokio::test]
            async fn $name() {
                for release in RELEASES {
                    check(&Path::new(FOLDER).join(release).join(stringify!($name))).await;
                }
            }
        )+
    };
}

scenarios!(
    approving, audit, budgets, commands, config, core, database, mappings, pins, service, setup, undo, variables, wrap
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    #[serde(default)]
    env: Map<String, Value>,
    /// Only the release plays these. The files that they leave are there when `steps` begin.
    #[serde(default)]
    before_the_upgrade: Vec<Value>,
    steps: Vec<Value>,
}

/// One line of `recorded.jsonl`.
#[derive(Serialize, Deserialize)]
struct Recorded {
    step: Value,
    saw: Value,
}

fn read_yaml<T: DeserializeOwned>(path: &Path) -> T {
    let text = std::fs::read_to_string(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()));
    serde_yaml::from_str(&text).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

/// A step's first key is its action.
fn action(step: &Value) -> (&str, &Value) {
    step.as_object().unwrap().iter().next().map(|(name, subject)| (name.as_str(), subject)).unwrap()
}

/// Plays the steps that follow the upgrade, and gives those that had something to show.
async fn play(program: &Path, folder: &Path, leeway: &Leeway) -> Vec<(Value, Recorded)> {
    let scenario: Scenario = read_yaml(&folder.join("scenario.yaml"));
    let mut stage = Stage::new(program, scenario.env).await;
    if !scenario.before_the_upgrade.is_empty() {
        stored::put_back(folder, &stage);
    }
    let mut played = Vec::new();
    for step in scenario.steps {
        let saw = leeway.settle(&stage.play(&step).await, &step);
        if !saw.is_null() {
            let (name, subject) = action(&step);
            played.push((step.clone(), Recorded { step: json!({name: subject}), saw }));
        }
    }
    played
}

async fn check(folder: &Path) {
    let leeway = read_yaml(&folder.with_file_name("leeway.yaml"));
    let played = play(env!("CARGO_BIN_EXE_reeflex-mcp").as_ref(), folder, &leeway).await;
    let recording = std::fs::read_to_string(folder.join("recorded.jsonl")).unwrap();
    assert_eq!(recording.lines().count(), played.len(), "the recording is of another scenario");
    let mut breaks = Vec::new();
    for ((line, number), (step, today)) in recording.lines().zip(1..).zip(played) {
        let then: Recorded = serde_json::from_str(line).unwrap();
        assert_eq!(then.step, today.step, "the recording is of another scenario");
        let differences = leeway.differences(&then.saw, &today.saw, &step);
        breaks.extend(differences.into_iter().map(|difference| format!("line {number}, {}: {difference}", then.step)));
    }
    assert!(breaks.is_empty(), "{} differs from its recording:\n{}", folder.display(), breaks.join("\n"));
}

#[tokio::test]
#[ignore = "it rewrites the fixtures, and needs a release's binary: see README.md"]
async fn record() {
    let program = PathBuf::from(std::env::var_os("RELEASE_BINARY").expect("RELEASE_BINARY names the program"));
    let version = std::process::Command::new(&program).arg("--version").output().unwrap().stdout;
    let release = Path::new(FOLDER).join(String::from_utf8(version).unwrap().split_whitespace().last().unwrap());
    let leeway = read_yaml(&release.join("leeway.yaml"));
    let chosen = std::env::var("SCENARIO").ok();
    for name in chosen.as_deref().map_or(NAMES.to_vec(), |name| vec![name]) {
        let folder = release.join(name);
        let scenario: Scenario = read_yaml(&folder.join("scenario.yaml"));
        if !scenario.before_the_upgrade.is_empty() {
            let mut stage = Stage::new(&program, scenario.env).await;
            for step in &scenario.before_the_upgrade {
                stage.play(step).await;
            }
            stored::take(&stage, &folder);
        }
        let played = play(&program, &folder, &leeway).await;
        let lines = played.iter().map(|(_, recorded)| serde_json::to_string(recorded).unwrap() + "\n");
        std::fs::write(folder.join("recorded.jsonl"), String::from_iter(lines)).unwrap();
    }
}
