//! The path that `setup` gives clients, when the program runs from a cache, a download or a proper installation.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::*;

const COPY: &str = ".reeflex-mcp/bin/reeflex-mcp";

/// A user whose home is beside the binary, so that a hard link can put the binary anywhere in it at no cost.
struct User {
    _folder: tempfile::TempDir,
    home: PathBuf,
    path: Vec<PathBuf>,
}

impl User {
    fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let user = Self { home: folder.path().canonicalize().unwrap(), _folder: folder, path: Vec::new() };
        user.write(".mcp.json", &json!({"mcpServers": {"a": node("a.js")}}).to_string());
        user
    }

    fn with_folders(&self, path: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.with_folders(path);
        fs::write(&path, text).unwrap();
        path
    }

    fn binary_in(&self, folder: &str) -> PathBuf {
        let path = self.with_folders(&format!("{folder}/reeflex-mcp"));
        fs::hard_link(env!("CARGO_BIN_EXE_reeflex-mcp"), &path).unwrap();
        path
    }

    fn add_to_path(&mut self, program: &Path) {
        self.path.push(program.parent().unwrap().to_owned());
    }

    fn run(&self, program: &Path, args: &[&str]) -> Finished {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.home).env_clear().env("HOME", &self.home);
        command.env("TMPDIR", self.home.join("scratch")).env("REEFLEX_CORE_URL", "local");
        command.env("PATH", std::env::join_paths(&self.path).unwrap()).output().unwrap().into()
    }

    fn entry_program(&self) -> PathBuf {
        let file: Value = serde_json::from_slice(&fs::read(self.home.join(".mcp.json")).unwrap()).unwrap();
        file["mcpServers"]["reeflex-mcp"]["command"].as_str().unwrap().into()
    }
}

#[test]
fn a_dry_run_from_a_place_that_may_not_last_plans_a_copy_and_makes_none() {
    for folder in [
        ".cache/uv/archive-v0/x1/bin",
        "Library/Caches/pipx/x1/bin",
        "moved-uv/archive-v0/x1/bin",
        ".npm/_npx/x1/node_modules/reeflex-mcp-bin-linux-x64/bin",
        ".cache/pnpm/dlx/x1/node_modules/.pnpm/x@1/node_modules/x/bin",
        "scratch/bunx-0-x/node_modules/x/bin",
        "scratch/venv/bin",
        "Downloads/reeflex-mcp-linux-x64",
    ] {
        let mut user = User::new();
        user.write("moved-uv/CACHEDIR.TAG", "");
        let binary = user.binary_in(folder);
        // As uvx does.
        user.add_to_path(&binary);
        user.run(&binary, &["setup", "--dry-run"]).exits(0).says(&format!("create {}", user.home.join(COPY).display()));
        assert!(!user.home.join(".reeflex-mcp").exists(), "{folder}");
    }
    for folder in ["Desktop/unpacked", "code/app/node_modules/x/bin", "brew/Cellar/reeflex-mcp/1/bin"] {
        let user = User::new();
        user.run(&user.binary_in(folder), &["import", "a", "--dry-run"]).exits(0).says(COPY);
    }
}

#[test]
fn an_installed_binary_is_named_where_it_is() {
    for folder in [
        ".cargo/bin",
        ".local/share/uv/tools/reeflex-mcp-bin/bin",
        ".nvm/versions/node/v22/lib/node_modules/reeflex-mcp-bin-linux-x64/bin",
        ".bun/install/global/node_modules/reeflex-mcp-bin-linux-x64/bin",
    ] {
        let mut user = User::new();
        for marker in ["CACHEDIR.TAG", "pyvenv.cfg"] {
            user.write(&format!(".local/share/uv/tools/reeflex-mcp-bin/{marker}"), "");
        }
        let namesake = user.write("python/bin/reeflex-mcp", "#!/bin/false\n");
        fs::set_permissions(&namesake, fs::Permissions::from_mode(0o755)).unwrap();
        user.add_to_path(&namesake);
        let binary = user.binary_in(folder);
        user.run(&binary, &["setup"]).exits(0).says("`reeflex-mcp restore`");
        assert_eq!(user.entry_program(), binary);
        assert!(!user.home.join(COPY).exists());
    }
}

#[test]
fn a_link_on_the_path_is_named_in_place_of_a_versioned_folder() {
    let mut user = User::new();
    let (binary, link) = (user.binary_in("brew/Cellar/reeflex-mcp/1/bin"), user.with_folders("brew/bin/reeflex-mcp"));
    symlink(&binary, &link).unwrap();
    user.add_to_path(&link);
    user.run(&binary, &["setup"]).exits(0);
    assert_eq!(user.entry_program(), link);
}

/// One story, because each copy of a debug binary is over 100 MB.
#[test]
fn the_copy_outlives_the_cache_follows_an_upgrade_and_yields_to_an_installation() {
    let user = User::new();
    let original = fs::read(user.home.join(".mcp.json")).unwrap();
    let (cached, copy) = (user.binary_in(".cache/uv/x1/bin"), user.home.join(COPY));
    user.run(&cached, &["setup"]).exits(0).says("may not last").says(&format!("{COPY} enforce on"));
    assert_eq!(user.entry_program(), copy);
    user.run(&cached, &["setup"]).exits(0).says("Nothing to change");

    // Whoever has the older version open keeps it.
    fs::remove_file(&copy).unwrap();
    let older = fs::File::open(user.write(COPY, "older")).unwrap();
    fs::set_permissions(&copy, fs::Permissions::from_mode(0o755)).unwrap();
    user.run(&cached, &["setup"]).exits(0).says(&format!("update {}", copy.display()));
    assert_eq!(std::io::read_to_string(older).unwrap(), "older");
    assert_eq!(copy.parent().unwrap().read_dir().unwrap().count(), 1);

    fs::remove_dir_all(user.home.join(".cache")).unwrap();
    user.run(&copy, &["doctor"]).exits(0);
    user.run(&copy, &["setup"]).exits(0).says("Nothing to change");

    let installed = user.binary_in(".cargo/bin");
    user.run(&installed, &["setup"]).exits(0).says("which ran a copy of this program");
    assert_eq!(user.entry_program(), installed);
    user.run(&installed, &["restore"]).exits(0);
    assert_eq!(fs::read(user.home.join(".mcp.json")).unwrap(), original);
}

#[test]
fn a_lost_program_is_repaired_with_a_copy() {
    for lost in ["gone/reeflex-mcp", COPY] {
        let user = User::new();
        let entry = json!({"command": user.home.join(lost), "args": ["wrap", "--", "run"]});
        user.write(".mcp.json", &json!({"mcpServers": {"a": entry}}).to_string());
        let planned = user.run(&user.binary_in("Downloads"), &["setup", "--dry-run"]).exits(0).says("was gone");
        planned.says(&format!("create {}", user.home.join(COPY).display()));
    }
}

#[test]
fn an_entry_is_moved_off_an_older_release_but_not_off_a_newer_one_or_the_python_gateway() {
    for (content, is_moved) in
        [("\0reeflex-mcp/0.2.0\0", true), ("\0reeflex-mcp/99.0.0\0", false), ("#!/usr/bin/python3\n", false)]
    {
        let user = User::new();
        let (other, installed) = (user.write("other/bin/reeflex-mcp", content), user.binary_in(".cargo/bin"));
        fs::set_permissions(&other, fs::Permissions::from_mode(0o755)).unwrap();
        let entry = json!({"command": other, "args": ["wrap", "--", "run"]});
        user.write(".mcp.json", &json!({"mcpServers": {"reeflex-mcp": entry}}).to_string());
        user.run(&installed, &["setup"]).exits(0);
        assert_eq!(user.entry_program(), if is_moved { installed } else { other });
    }
}

#[test]
fn no_client_is_changed_if_the_copy_cannot_be_made() {
    let user = User::new();
    let original = fs::read(user.home.join(".mcp.json")).unwrap();
    user.write(".reeflex-mcp/bin", "a file in the folder's place");
    user.run(&user.binary_in("Downloads"), &["setup"]).exits(1).says("cannot keep a copy of this program");
    assert_eq!(fs::read(user.home.join(".mcp.json")).unwrap(), original);
}
