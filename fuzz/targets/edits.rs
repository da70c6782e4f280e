//! Edits of our config and of clients' configs, against a second reading.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| reeflex_mcp::fuzzing::check_edits(data));
