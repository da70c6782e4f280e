//! Tests that keep the README, the manual and the help true to the code.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use regex::Regex;

use super::Cli;
use crate::classify::Mapping;
use crate::config::{Config, ConfigFile, yaml};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files_in = |folder| std::fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let manual = ["docs", "docs/guides", "docs/reference"].into_iter().flat_map(files_in).filter(|path| path.is_file());
    let paths = manual.chain(["README.md", "examples/deploy/README.md"].map(|page| root.join(page)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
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
fn every_link_and_source_path_in_the_manual_leads_somewhere() {
    for (page, target) in excerpts(r"\]\(([^):#]+)[)#]") {
        assert!(page.with_file_name(&target).exists(), "{}: {target}", page.display());
    }
    for (page, path) in excerpts(r"`((?:src|tests|interop|benches|examples)/[\w./-]*)`") {
        assert!(Path::new(env!("CARGO_MANIFEST_DIR")).join(&path).exists(), "{}: {path}", page.display());
    }
}
