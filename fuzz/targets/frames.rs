//! JSON and the frames around it, against serde_json.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| reeflex_mcp::fuzzing::check_frame(data));
