//! The SQL lexer and what is built on it, against SQLite.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &str| reeflex_mcp::fuzzing::check_sql(data));
