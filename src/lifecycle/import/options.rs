//! What the user has asked of `setup` or `import`, by flags, variables and answers.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::decision::Environment;
use crate::lifecycle::own_program::OwnProgram;

/// Which core a gateway that we set up will ask.
#[derive(Debug, Clone)]
pub(crate) enum WantedCore {
    /// By `--core-url`.
    Given(String),
    /// By `REEFLEX_CORE_URL`, which yields to a YAML that names its own.
    Inherited(String),
    /// Nobody chose, and reeflex-core answers at its default address.
    Default,
    /// Nobody chose, and it does not.
    Bundled,
}

#[derive(Debug, Clone)]
pub(crate) struct ImportOptions {
    /// One YAML for every client. Absolute.
    pub config: Option<PathBuf>,
    /// Move this server alone.
    pub only: Option<String>,
    pub program: OwnProgram,
    pub core: WantedCore,
    pub environment: Environment,
    /// Exceptions to `environment`, by the server's name in the client.
    pub environments: HashMap<String, Environment>,
}
