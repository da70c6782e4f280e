//! How and where the gateway is reached, from flags and the environment.

use super::environment;
use crate::support::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Transport {
    Stdio,
    StreamableHttp,
}

impl Transport {
    pub(crate) fn resolve(flag: Option<Self>) -> Result<Self> {
        Ok(flag_or_env(flag, "REEFLEX_MCP_TRANSPORT")?.unwrap_or(Self::Stdio))
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::StreamableHttp => "streamable-http",
        }
    }
}

impl std::str::FromStr for Transport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        clap::ValueEnum::from_str(text, true).map_err(|_| format!("expected stdio or streamable-http, found '{text}'"))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    pub(crate) fn resolve(host: Option<String>, port: Option<u16>) -> Result<Self> {
        Ok(Self {
            host: flag_or_env(host, "REEFLEX_MCP_HOST")?.unwrap_or_else(|| "127.0.0.1".into()),
            port: flag_or_env(port, "REEFLEX_MCP_PORT")?.unwrap_or(8000),
        })
    }
}

fn flag_or_env<T: std::str::FromStr<Err: std::fmt::Display>>(flag: Option<T>, name: &str) -> Result<Option<T>> {
    flag.map_or_else(|| environment::parsed(name), |flag| Ok(Some(flag)))
}
