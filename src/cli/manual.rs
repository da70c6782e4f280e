//! Tests that keep the README, the manual and the help true to the code.

mod commands;
mod keys;
mod links;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use regex::Regex;

use super::Cli;
use crate::classify::Mapping;
use crate::config::{Config, ConfigFile, yaml};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Git may check a file out with CRLF line endings.
fn read(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.replace("\r\n", "\n")
}

/// The files with this extension in `folder`, at any depth.
fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    files
}

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths = files_under(&in_repository("docs"), "md");
    paths.extend(["README.md", "CHANGELOG.md", "examples/deploy/README.md", "programs/README.md"].map(in_repository));
    paths.into_iter().map(|path| (path.clone(), read(&path))).collect()
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The first group of each match in each page.
fn excerpts(pattern: &str) -> Vec<(PathBuf, String)> {
    let (pattern, mut found) = (Regex::new(pattern).unwrap(), Vec::new());
    for (path, text) in pages() {
        found.extend(pattern.captures_iter(&text).map(|groups| (path.clone(), groups[1].to_owned())));
    }
    assert!(!found.is_empty());
    found
}

/// The words of a shell line that reach our program, if it starts it.
fn our_words(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line.trim_start_matches("$ ").replace("<(", "( ").trim_end_matches(')'))?;
    let mut ours =
        words.into_iter().skip_while(|word| word.contains('=') || ["source", "("].contains(&word.as_str())).peekable();
    ours.peek().filter(|program| *program == "reeflex-mcp")?;
    Some(ours.take_while(|word| !word.starts_with(['>', '|', '&']) && !word.starts_with("2>")).collect())
}

#[track_caller]
fn assert_parses(words: &[String], place: impl std::fmt::Display) {
    if let Some(error) = Cli::try_parse_from(words).err().filter(clap::Error::use_stderr) {
        panic!("{place}: {words:?}: {error}");
    }
}

#[test]
fn every_command_in_the_manual_parses() {
    for (page, block) in excerpts(r"(?s)```(?:sh|console)\n(.*?)```") {
        block
            .replace("\\\n", " ")
            .lines()
            .filter_map(our_words)
            .for_each(|words| assert_parses(&words, page.display()));
    }
}

#[test]
fn every_command_has_an_example_that_parses() {
    let mut commands = vec![Cli::command()];
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().filter(|command| !command.is_hide_set()).cloned());
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<_> = help.lines().filter_map(our_words).collect();
        assert!(!examples.is_empty() && command.get_about().is_some(), "{} lacks help", command.get_name());
        examples.iter().for_each(|words| assert_parses(words, command.get_name()));
    }
}

#[test]
fn every_config_and_mapping_in_the_manual_loads() {
    for (page, block) in excerpts(r"(?s)```yaml\n(.*?)```") {
        let has = |key| block.lines().any(|line| line.starts_with(key));
        if has("upstreams:") {
            Config::parse(&block, &page).unwrap();
        } else if has("tools:") {
            yaml::parse::<Mapping>(&block, &page).unwrap();
        } else {
            yaml::parse::<ConfigFile>(&block, &page).unwrap();
        }
    }
}

#[test]
fn the_list_of_starters_has_each_one_and_no_other() {
    let page = read(&in_repository("docs/reference/mappings.md"));
    let (_, rest) = page.split_once("starters for these systems:\n\n").unwrap();
    let listed: BTreeSet<_> = code_spans(rest.split_once("\n\n").unwrap().0).collect();
    let files = files_under(&in_repository("mappings"), "yaml");
    let built_in: BTreeSet<_> = files.iter().map(|file| file.file_stem().unwrap().to_str().unwrap()).collect();
    assert_eq!(listed, built_in);
}
