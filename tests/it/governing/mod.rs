//! A tool call from the client to its verdict: envelopes, allow and deny, both modes, and core's faults.

mod core_connections;
mod core_faults;
mod envelope;
mod observing;
mod odd_calls;
mod one_reading;
mod reaching_core;
mod secrets;
mod verdicts;
