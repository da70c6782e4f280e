//! What a statement's first words show, for the many forms of upkeep, grants and alterations that sqlparser lacks.
//!
//! Each function takes the lexer's text: one space after each token, and none inside a string or a quoted name.

use super::finding::Effect;
use crate::classify::vocabulary::Vocabulary;

/// They change how long a session waits, how it plans or prints, or where it looks names up.
static HARMLESS_SETTINGS: Vocabulary = Vocabulary::new(
    "statement_timeout lock_timeout idle_in_transaction_session_timeout idle_session_timeout transaction_timeout
     work_mem maintenance_work_mem timezone time_zone search_path application_name datestyle intervalstyle
     client_min_messages extra_float_digits jit random_page_cost max_parallel_workers_per_gather max_execution_time
     max_statement_time innodb_lock_wait_timeout lock_wait_timeout wait_timeout max_threads max_memory_usage threads
     memory_limit query_tag",
);
/// After VACUUM or ANALYZE these lock or empty a table, write a file, or run a statement, as MariaDB's ANALYZE does.
static BEYOND_UPKEEP: Vocabulary =
    Vocabulary::new("full into no select insert update delete replace values set from database system");
static PRINCIPALS: Vocabulary = Vocabulary::new("role user group login policy owned authorization");
static REPORTING_PRAGMAS: Vocabulary = Vocabulary::new(
    "table_info table_xinfo table_list index_info index_xinfo index_list foreign_key_list foreign_key_check
     database_list integrity_check quick_check compile_options page_count freelist_count",
);

/// `name` is in lower case.
pub(super) fn is_harmless_setting(name: &str) -> bool {
    HARMLESS_SETTINGS.has(name)
        || name.starts_with("enable_")
            && !name.contains(['.', '"'])
            && ["scan", "join", "loop", "agg", "sort", "material", "memoize"].iter().any(|plan| name.ends_with(plan))
}

pub(super) enum FirstWords {
    /// There is no need to parse it. A read has no effect.
    Decides(Option<Effect>),
    /// What it does unless the parser knows better.
    Suggests(Effect),
    SaysNothing,
}

pub(super) fn opening(statement: &str) -> FirstWords {
    let lower = statement.to_ascii_lowercase();
    let words = Vec::from_iter(lower.split_whitespace());
    let only_names = |rest: &[&str]| {
        let is_name = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "_.,()".contains(c));
        rest.iter().map(|word| word.trim_matches(['"', '`'])).all(|word| is_name(word) && !BEYOND_UPKEEP.has(word))
    };
    let decided = match words.as_slice() {
        ["pragma", name] | ["pragma", name, "(", _, ")"] if REPORTING_PRAGMAS.has(name) => None,
        ["vacuum" | "analyze" | "reindex", rest @ ..]
        | ["refresh", "materialized", "view", rest @ ..]
        | ["update", "statistics", rest @ ..]
            if only_names(rest) =>
        {
            Some(Effect::Upkeep)
        }
        ["checkpoint"] | ["pragma", "optimize"] | ["set", "nocount", "on" | "off"] => Some(Effect::Upkeep),
        ["reset", name] if is_harmless_setting(name) => Some(Effect::Upkeep),
        ["comment", "on", .., "is", text] if text.starts_with('\'') || *text == "null" => Some(Effect::Upkeep),
        ["drop", "owned", ..] => return FirstWords::Suggests(Effect::Drops),
        ["grant" | "revoke" | "deny", ..]
        | ["alter", "default", "privileges", ..]
        | ["set", "password", ..]
        | ["set", "session" | "local", "role" | "authorization", ..]
        | ["alter", .., "owner", "to", _] => Some(Effect::Permits),
        ["create" | "alter" | "drop" | "set" | "use" | "reassign", kind, ..] if PRINCIPALS.has(kind) => {
            Some(Effect::Permits)
        }
        ["drop" | "truncate", ..] => return FirstWords::Suggests(Effect::Drops),
        ["alter", "system" | "session", ..] => return FirstWords::SaysNothing,
        ["alter", "type", rest @ ..] if rest.windows(2).any(|pair| pair == ["add", "value"]) => {
            return FirstWords::Suggests(Effect::Alters);
        }
        ["alter" | "rename", ..] => return FirstWords::Suggests(Effect::Redefines),
        _ => return FirstWords::SaysNothing,
    };
    FirstWords::Decides(decided)
}
