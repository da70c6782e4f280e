//! Writes `docs/reference/commands.md` from the definitions that `--help` prints.

use std::sync::LazyLock;

use clap::{Arg, Command, CommandFactory};
use regex::Regex;

use super::{Cli, in_repository, our_words, read};

const INTRODUCTION: &str = "\
# Commands

This page lists every command and flag. It has the same text as `reeflex-mcp COMMAND --help`, from which it is
generated. After a change to the help, rewrite it with `REWRITE_MANUAL=1 cargo test --lib cli::manual::commands`.

A command exits with 0 on success, with 1 on a failure or a finding, and with 2 on bad usage. A gateway that
serves HTTP exits with 3 if a required upstream is down when it starts.
";

fn page() -> String {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut blocks = vec![INTRODUCTION.trim_end().to_owned()];
    describe(&root, &[], &mut blocks);
    blocks.join("\n\n") + "\n"
}

/// Adds the command's section, and those of its subcommands. `inherited` has the flags that its parents describe.
fn describe(command: &Command, inherited: &[&Arg], blocks: &mut Vec<String>) {
    let name = full_name(command);
    let level = if name.split(' ').count() > 2 { "###" } else { "##" };
    blocks.push(format!("{level} {name}"));
    blocks.push(sentence(&command.get_long_about().or(command.get_about()).unwrap().to_string()));

    let usage = command.clone().render_usage().to_string();
    let usage: Vec<_> = usage.trim_start_matches("Usage:").lines().map(str::trim).collect();
    blocks.push(format!("```text\n{}\n```", usage.join("\n")));

    let subcommands: Vec<_> = command.get_subcommands().filter(|command| !command.is_hide_set()).collect();
    blocks.extend(table("Command", subcommands.iter().map(|command| link_and_summary(command))));

    let is_shown = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help";
    let is_inherited = |arg: &&Arg| inherited.iter().any(|parents| parents.get_id() == arg.get_id());
    let (shared, mut own): (Vec<_>, Vec<_>) = command.get_arguments().filter(is_shown).partition(is_inherited);
    own.sort_by_key(|arg| !arg.is_positional());
    blocks.extend(table("Argument", own.iter().map(|arg| (spelling(arg), meaning(arg, name)))));
    if !shared.is_empty() {
        let shared: Vec<_> = shared.into_iter().map(spelling).collect();
        blocks.push(format!("It takes {} from its parent command.", shared.join(" and ")));
    }
    blocks.extend(notes_and_examples(command));

    let inherited: Vec<_> = command.get_arguments().filter(|arg| arg.is_global_set()).collect();
    subcommands.into_iter().for_each(|subcommand| describe(subcommand, &inherited, blocks));
}

fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn link_and_summary(command: &Command) -> (String, String) {
    let link = format!("[`{}`](#{})", command.get_name(), full_name(command).replace(' ', "-"));
    (link, sentence(&command.get_about().unwrap().to_string()))
}

fn table(subject: &str, rows: impl Iterator<Item = (String, String)>) -> Option<String> {
    let cell = |text: String| text.replace('|', r"\|").replace('\n', " ");
    let rows: Vec<_> = rows.map(|(name, meaning)| format!("| {} | {} |", cell(name), cell(meaning))).collect();
    (!rows.is_empty()).then(|| format!("| {subject} | Description |\n|---|---|\n{}", rows.join("\n")))
}

fn spelling(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("-{short}"));
    let aliases = arg.get_visible_aliases().unwrap_or_default().into_iter().map(|alias| format!("--{alias}"));
    let names: Vec<_> = short.into_iter().chain([arg.to_string()]).chain(aliases).collect();
    format!("`{}`", names.join("`, `"))
}

fn meaning(arg: &Arg, command: &str) -> String {
    let help = arg.get_help().unwrap_or_else(|| panic!("{command}: {arg} lacks help")).to_string();
    let (help, described_default) = match help.strip_suffix(']').and_then(|help| help.split_once(" [default: ")) {
        Some((help, default)) => (help, Some(default)),
        None => (help.as_str(), None),
    };
    let mut sentences = vec![sentence(help)];
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values().into_iter().filter(|value| !value.is_hide_set());
        let values: Vec<_> = values.map(|value| format!("`{}`", value.get_name())).collect();
        if !values.is_empty() {
            sentences.push(format!("Values: {}.", values.join(", ")));
        }
        sentences.extend(arg.get_default_values().iter().map(|value| format!("Default: `{}`.", value.display())));
    }
    sentences.extend(described_default.map(|default| format!("Default: {}", sentence(default))));
    sentences.join(" ")
}

/// The text below a command's flags is notes, in which an indented line is a sample, and then examples.
fn notes_and_examples(command: &Command) -> Vec<String> {
    let text = command.get_after_help().unwrap().to_string();
    let (notes, examples) = text.split_once("Example").unwrap();
    let note = |line: &str| match line.strip_prefix("  ") {
        Some(sample) => format!("```text\n{sample}\n```"),
        None => with_code_marks(line),
    };
    let mut blocks: Vec<_> = notes.lines().filter(|line| !line.is_empty()).map(note).collect();
    let examples: Vec<_> = examples.lines().filter(|line| our_words(line).is_some()).map(str::trim).collect();
    blocks.push(format!("```sh\n{}\n```", examples.join("\n")));
    blocks
}

/// clap drops the full stop at the end of a doc comment.
fn sentence(help: &str) -> String {
    format!("{}.", with_code_marks(help.trim_end_matches('.')))
}

/// Help is plain text, in which variables and flags stand bare.
fn with_code_marks(help: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"`[^`]*`|\b[A-Z]+_[A-Za-z_]+|--[a-z][a-z-]*").unwrap());
    NAME.replace_all(help, |found: &regex::Captures| format!("`{}`", found[0].trim_matches('`'))).into_owned()
}

#[test]
fn the_page_of_commands_is_up_to_date() {
    let path = in_repository("docs/reference/commands.md");
    if std::env::var_os("REWRITE_MANUAL").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    assert!(
        read(&path) == page(),
        "docs/reference/commands.md is stale; run `REWRITE_MANUAL=1 cargo test --lib cli::manual::commands`"
    );
}
