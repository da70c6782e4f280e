//! Lines and event streams, cut into pieces, against a plain reading of the whole.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| reeflex_mcp::fuzzing::check_streams(data));
