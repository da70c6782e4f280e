//! `reeflex-mcp core copy-to-postgres`: moves the bundled core's state out of its SQLite file.

use std::process::ExitCode;

use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::output::say;
use crate::config::DatabaseUrl;
use crate::lifecycle::{Gateways, is_same_file};
use crate::local_core::{Copied, LocalCore};
use crate::registry::Running;
use crate::support::error::{Error, Result};

pub(super) async fn run(flag: &ConfigFlag) -> Result<ExitCode> {
    let url = DatabaseUrl::from_env()?.ok_or_else(|| DatabaseUrl::invalid("it is not set"))?;
    let state_dir = flag.state_dir()?;
    let uses_the_file = |process: &&Running| {
        process.record.decides()
            && process.record.database.is_none()
            && is_same_file(&process.folder.state_dir, &state_dir)
    };
    if let Some(process) = Gateways::find(flag.config.as_deref()).processes.iter().find(uses_the_file) {
        return Err(Error::new(format!(
            "nothing was copied, since process {} still decides on the SQLite file, and an approval could be spent in both",
            process.record.pid
        ))
        .with_hint("stop every gateway and core that uses it first"));
    }
    let Copied { holds, grants, charges, is_frozen } =
        LocalCore::copy_to_postgres(state_dir.clone(), url.clone()).await?;
    say!("Copied {holds} hold(s), {grants} grant(s) and {charges} charge(s) to PostgreSQL at {url}.");
    if is_frozen {
        say!("The freeze is on there too.");
    }
    say!("The file in {} is kept, with its open holds expired and its grants ended.", state_dir.display());
    say!("A process without REEFLEX_DATABASE_URL would still use it.");
    Ok(ExitCode::SUCCESS)
}
