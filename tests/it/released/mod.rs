//! The two promises about a release: programs written against it keep working, and what it stored opens whole.
//!
//! `README.md` says how the fixtures were made.

mod audit;
mod database;
mod digests;
mod library;
// The recordings hold Linux's folders, such as `~/.config`.
#[cfg(target_os = "linux")]
mod scenarios;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/released");

fn stored_by_0_2_0(path: &str) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/0.2.0/{path}")).unwrap()
}
