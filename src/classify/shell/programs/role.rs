//! What a word is to the program that is given it. `programs/README.md` describes each.

use std::str::FromStr;

use serde::Deserialize;
use serde::de::IntoDeserializer;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::classify::shell) enum Role {
    Text,
    /// An option's value that counts only when attached, as in `sed -i.bak`.
    Suffix,
    Printed,
    Pattern,
    Placeholder,

    List,
    Read,
    ReadTree,
    /// A tree, but for its hidden files.
    Search,
    /// A file that is read inside a repository, an archive or a bucket.
    Member,
    Write,
    WriteTree,
    Delete,
    DeleteTree,
    Move,
    /// Where the other operands are copied or moved to.
    Target,
    Send,
    /// Text to send, or `@file`.
    Data,
    Mount,
    /// Where this one command runs.
    Folder,
    /// Where the commands after it run.
    Enter,

    Url,
    /// A local tree, or `host:path`.
    Source,
    Destination,

    Variable,
    ShownVariable,
    UnsetVariable,
    Assignment,
    Setting,
    Expression,

    Task,
    /// A block of PowerShell, which is read where it stands. Any other word here cannot be inspected.
    Block,
    Line,
    PowershellLine,
    Code,
    /// Code in which backticks run a command, and a call needs no parentheses.
    Perl,
    Awk,
    Sed,
    Postgres,
    Mysql,
    Sqlite,
    Clickhouse,
    Mssql,
    Bigquery,
    Snowflake,
    Duckdb,

    // Each of these takes all the words that are left.
    Script,
    Command,
    EachCommand,
    ContainerCommand,
    RemoteCommand,
    /// A program of the project's own environment.
    Tool,
    /// A task, or a program of the project if one has that name.
    TaskOrTool,
    /// A program that is fetched if it is not installed.
    Package,
    Lines,
    RemoteLines,
    PowershellLines,
    CmdLines,
    Find,
}

impl Role {
    pub(in crate::classify::shell) fn takes_the_rest(self) -> bool {
        self as u8 >= Self::Script as u8
    }

    /// It gives the program something to run, which it would otherwise take from its input.
    pub(in crate::classify::shell) fn is_a_program(self) -> bool {
        self as u8 >= Self::Line as u8
    }
}

/// The roles of a program's operands, in order. The last repeats, or the one that ends in `...`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(in crate::classify::shell) struct Roles {
    list: Vec<Role>,
    repeated: usize,
}

impl Roles {
    /// The role of the operand at `index`, among `count` in all.
    pub(in crate::classify::shell) fn of(&self, index: usize, count: usize) -> Role {
        let from_end = self.list.len().checked_sub(count.saturating_sub(index));
        let at = from_end.filter(|at| *at > self.repeated && index > self.repeated).unwrap_or(index.min(self.repeated));
        self.list.get(at).copied().unwrap_or(Role::Text)
    }

    /// The repeating role, if no operand has it.
    pub(in crate::classify::shell) fn unfilled(&self, count: usize) -> Option<Role> {
        self.list.get(self.repeated).copied().filter(|_| count <= self.repeated)
    }
}

impl TryFrom<String> for Roles {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words = || text.split_whitespace();
        let list: Vec<Role> = words().map(|word| word.trim_end_matches("...").parse()).collect::<Result<_, _>>()?;
        let repeated = words().position(|word| word.ends_with("...")).unwrap_or(list.len().saturating_sub(1));
        Ok(Self { list, repeated })
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        Self::deserialize(word.into_deserializer()).map_err(|cause: serde::de::value::Error| cause.to_string())
    }
}
