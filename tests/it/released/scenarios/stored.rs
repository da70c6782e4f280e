//! The files that a release left in the home and project folders, kept in a scenario's `stored.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::read_yaml;
use super::stage::Stage;
use crate::support::Database;

/// A database is binary, and an audit file is signed, so each stays a file of its own, byte for byte.
fn stays_whole(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "db" || extension == "jsonl")
}

/// The release leaves SQLite's write-ahead log beside the database, and it is many times as large.
fn fold_in_the_log(database: &Path) {
    if database.exists() {
        Database::Sqlite(database.to_owned()).execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
}

pub(super) fn take(stage: &Stage, folder: &Path) {
    let (mut files, mut unread) = (BTreeMap::new(), vec![stage.root().to_owned()]);
    while let Some(path) = unread.pop() {
        let name = path.strip_prefix(stage.root()).unwrap().to_str().unwrap().to_owned();
        if path.is_dir() {
            fold_in_the_log(&path.join("core.db"));
            unread.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if stays_whole(&path) {
            let file = path.file_name().unwrap().to_str().unwrap();
            std::fs::write(folder.join(file), std::fs::read(&path).unwrap()).unwrap();
            files.insert(name, json!({"file": file}));
        } else {
            let text = std::fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{name}: {cause}"));
            files.insert(name, stage.placeholders.blank(&text.into()));
        }
    }
    std::fs::write(folder.join("stored.yaml"), serde_yaml::to_string(&files).unwrap()).unwrap();
}

pub(super) fn put_back(folder: &Path, stage: &Stage) {
    for (name, contents) in read_yaml::<BTreeMap<String, Value>>(&folder.join("stored.yaml")) {
        let bytes = match stage.placeholders.fill(&contents) {
            Value::String(text) => text.into_bytes(),
            whole => std::fs::read(folder.join(whole["file"].as_str().unwrap())).unwrap(),
        };
        stage.scratch.write(stage.root().join(name), bytes);
    }
}
