use std::process::ExitCode;

use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub(super) struct Args {}

pub(super) async fn run(_: Args) -> Result<ExitCode> {
    Err(Error::new("doctor is not built yet"))
}
