//! `--client`, `--all` and `--path`: which client files a command works on.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::lifecycle::{self, ClientFile, Places};
use crate::support::error::Result;

#[derive(Debug, clap::Args)]
pub(crate) struct ClientFlags {
    /// Only this client's files; may be repeated
    #[arg(long, value_name = "CLIENT", value_parser = client_names(), value_delimiter = ',')]
    client: Vec<String>,
    /// The files of every known client
    #[arg(long, conflicts_with = "client")]
    all: bool,
    /// This client config file, whatever its format; wins over --client
    #[arg(long, value_name = "FILE")]
    path: Option<PathBuf>,
}

fn client_names() -> PossibleValuesParser {
    let values = lifecycle::client_flag_values().into_iter();
    PossibleValuesParser::new(values.map(|(name, aliases)| PossibleValue::new(name).aliases(aliases)))
}

impl ClientFlags {
    pub(crate) fn are_given(&self) -> bool {
        self.all || self.path.is_some() || !self.client.is_empty()
    }

    /// With no flag, every file that exists.
    pub(crate) fn files(&self, places: &Places) -> Result<Vec<ClientFile>> {
        self.among(ClientFile::existing(places), places)
    }

    pub(crate) fn among(&self, mut files: Vec<ClientFile>, places: &Places) -> Result<Vec<ClientFile>> {
        if let Some(path) = &self.path {
            return Ok(vec![ClientFile::recognise(path, places)?]);
        }
        files.retain(|file| self.client.is_empty() || self.client.iter().any(|name| file.answers_to(name)));
        Ok(files)
    }
}
