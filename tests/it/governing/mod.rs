//! A tool call from the client to its verdict: envelopes, allow and deny, both modes, and core's faults.

mod verdicts;
