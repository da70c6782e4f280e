//! Masking of personal data in text and JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| reeflex_mcp::fuzzing::check_redaction(data));
