//! Tests of the real binary. They form one program, so that it is linked once.
#![cfg(feature = "local-core")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![allow(dead_code, unused_imports)]

mod approver;
mod audit;
mod bundled_core;
mod classification;
mod lifecycle;
mod support;
