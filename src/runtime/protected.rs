//! Lists the files that an agent must not change: ours, and the clients' lists of servers.

use std::path::{Path, PathBuf};

use super::workspace::our_folders;
use crate::classify::PathGlob;
use crate::config::pins::Pins;
use crate::config::{Config, environment, state_folder};
use crate::lifecycle::{ClientFile, Places, kept_copy};
use crate::oauth::login;
use crate::rules::Protected;
use crate::support::platform;

/// In any folder, since they may belong to another of this user's gateways.
const OUR_NAMES: [&str; 2] = ["reeflex-mcp.{yaml,yml,lock,audit.jsonl*}", "*.reeflex-mcp-*"];

pub(super) fn of(config: &Config) -> Protected {
    let clients = Places::here().map(|places| ClientFile::all(&places)).unwrap_or_default();
    let in_a_project =
        |file: &ClientFile| Some(file.path.strip_prefix(file.project.as_ref()?).ok()?.to_string_lossy().into_owned());
    let anywhere = clients.iter().filter_map(in_a_project).chain(OUR_NAMES.map(String::from));

    // The copy may be what starts another of this user's gateways.
    let programs = std::env::current_exe().into_iter().chain(dirs::home_dir().map(|home| kept_copy(&home)));
    let files = config.path.iter().cloned().chain(Pins::path(config)).chain(programs);
    let mut placed = globs(files.chain(clients.iter().map(|file| file.path.clone())), &[""]);
    // With our own rotations. A looser ending would also stop harmless work, such as deleting `*.pyc`.
    placed.extend(globs(config.audit.path.clone(), &["", ".2*T*Z"]));
    placed.extend(globs(config.mappings_dir.clone(), &["/*.yaml", "/*.yml"]));
    placed.extend(globs(platform::own_config_folder(), &["/**/*.yaml", "/**/*.yml"]));
    placed.extend(globs(
        environment::path("REEFLEX_POLICY_DIR").or(config.local_core.policy_dir.clone()),
        &["/**/*.rego", "/**/*.json", "/**/*.yaml", "/**/*.yml"],
    ));
    // The usual folder may be that of another of this user's gateways.
    let state = Vec::from_iter([config.state_dir(), state_folder::choose(None)].into_iter().flatten());
    let sign_ins = Vec::from_iter(state.iter().map(|folder| login::folder_in(folder)));
    Protected {
        files: anywhere.filter_map(|glob| PathGlob::new(&glob).ok()).chain(placed).collect(),
        state: globs(state, &["/**"]),
        has_sign_ins: sign_ins.iter().any(|folder| folder.exists())
            || config.upstreams.iter().any(|upstream| upstream.login().is_some()),
        sign_ins: globs(sign_ins, &["/**"]),
    }
}

/// Each path with each ending, as it is named and with its links followed.
fn globs(paths: impl IntoIterator<Item = PathBuf>, endings: &[&str]) -> Vec<PathGlob> {
    let followed = |path: &Path| {
        path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    };
    let absolute = paths.into_iter().filter_map(|path| std::path::absolute(path).ok());
    let spellings =
        indexmap::IndexSet::<PathBuf>::from_iter(absolute.flat_map(|path| followed(&path).into_iter().chain([path])));
    let folders = our_folders();
    let texts =
        spellings.iter().flat_map(|path| endings.iter().map(move |ending| format!("{}{ending}", path.display())));
    texts.map(|text| PathGlob::of_path(&text, &folders)).collect()
}
