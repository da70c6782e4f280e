//! An MCP gateway that asks reeflex-core before every tool call.
//!
//! Most people run the `reeflex-mcp` binary. As a library, the crate builds a [`Gateway`] from a
//! [`Config`], takes handlers for obligations of your own, and gives an axum router to mount:
//!
//! ```no_run
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! use reeflex_mcp::{Config, Gateway};
//!
//! let gateway = Gateway::builder(Config::load("reeflex-mcp.yaml")?)
//!     .obligation("notify:ops", async |call| -> Result<(), String> {
//!         println!("about to run {}", call.tool());
//!         Ok(())
//!     })
//!     .build()
//!     .await?;
//! axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8000").await?, gateway.router()).await?;
//! # Ok(())
//! # }
//! ```
//!
//! This crate turns on three features of `serde_json`, and Cargo then turns them on for your whole program:
//! `arbitrary_precision`, `preserve_order` and `raw_value`. `docs/reference/library.md` says what that changes.

mod approver;
mod audit;
mod back;
mod classify;
mod cli;
mod config;
mod decision;
mod embed;
mod front;
mod gateway;
mod hook;
mod lifecycle;
mod local_core;
mod model;
mod oauth;
mod registry;
mod rehearsal;
mod relay;
mod replay;
mod rules;
mod runtime;
mod support;
mod traces;
mod waiting;
mod wire;

#[doc(hidden)]
pub use cli::run as run_cli;
pub use config::Config;
pub use embed::{Gateway, GatewayBuilder};
pub use hook::ObligedCall;
pub use runtime::Reloaded;
pub use support::error::Error;

/// The checks that `fuzz/` drives. No other build has them.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::classify::{check_shell, check_sql};
    pub use crate::hook::check_redaction;
    pub use crate::lifecycle::check_edits;
    pub use crate::wire::checks::{check_frame, check_streams};
}

/// Every run tries the same cases, unless `PROPTEST_RNG_SEED` or `PROPTEST_CASES` asks for others.
#[cfg(test)]
fn seeded_properties() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};

    let asked = Config::default();
    let rng_seed = if asked.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { asked.rng_seed };
    Config { rng_seed, failure_persistence: None, ..asked }
}
