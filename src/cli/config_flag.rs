//! `--config`, for the commands that work beside a gateway.

use std::path::PathBuf;

use crate::config::Config;
use crate::error::Result;

const DEFAULT_PATH: &str = "reeflex-mcp.yaml";

#[derive(Debug, Clone, clap::Args)]
pub(super) struct ConfigFlag {
    /// The gateway's config file [default: REEFLEX_MCP_CONFIG, ./reeflex-mcp.yaml, or the one that setup wrote]
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
}

impl ConfigFlag {
    /// The file that was named, or else one that exists in a usual place.
    pub(super) fn find(&self) -> Result<Option<PathBuf>> {
        Ok(Config::named_path(self.config.as_deref())
            .or_else(|| Some(PathBuf::from(DEFAULT_PATH)).filter(|path| path.exists())))
    }

    pub(super) fn load(&self) -> Result<Config> {
        Config::load(self.find()?.unwrap_or_else(|| DEFAULT_PATH.into()))
    }
}
