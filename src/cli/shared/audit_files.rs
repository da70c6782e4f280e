//! The files that the `audit` commands and `replay` read: those that are named, or else the config's.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::config_flag::ConfigFlag;
use crate::audit::{Archive, Limits, Place};
use crate::config::{LocalCoreSection, run_names};
use crate::decision::Mode;
use crate::support::error::{Context, Error, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct FileArgs {
    /// The files to read, in any order, plain or gzipped [default: audit.path in the config]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pub config: ConfigFlag,
    #[arg(skip)]
    reads_rotations: bool,
}

impl FileArgs {
    fn configured(&self) -> Result<PathBuf> {
        let missing = |problem: String| {
            Error::usage(problem).with_hint("name the audit file, or set audit.path in the gateway's config")
        };
        let (path, file) = self
            .config
            .read_unvalidated()?
            .ok_or_else(|| missing("no FILE was given, and there is no config file".into()))?;
        let audit = file.audit.and_then(|audit| audit.path);
        let audit =
            audit.ok_or_else(|| missing(format!("no FILE was given, and {} has no audit.path", path.display())))?;
        run_names::audit_path(&audit, &path.with_file_name(""))
            .map_err(|error| error.with_hint("set it as it was for that run, or name the audit file"))
    }

    /// The config's own budgets, if it is the config that these files belong to.
    pub(crate) fn limits(&self) -> Option<Limits> {
        let own_file = self.configured().ok()?.canonicalize().ok();
        let is_own = self.files.is_empty() || self.files.iter().any(|file| file.canonicalize().ok() == own_file);
        let config = self.config.read_unvalidated().ok()??.1;
        let is_local = config.core.is_some_and(|core| core.trim().eq_ignore_ascii_case("local"));
        let LocalCoreSection { budgets, charge, .. } = config.local_core.filter(|_| is_local).unwrap_or_default();
        is_own.then_some(Limits {
            is_remote: !is_local,
            charge,
            objects_touched: budgets.objects_touched,
            deletions: budgets.deletions,
            external_sends: budgets.external_sends,
        })
    }

    /// Whether the config that these files belong to says `mode: enforce`.
    pub(crate) fn is_set_to_enforce(&self) -> bool {
        let mode = self.config.read_unvalidated().ok().flatten().and_then(|(_, file)| file.mode);
        mode == Some(Mode::Enforce) && self.limits().is_some()
    }

    /// For a command that reads them twice, which a pipe does not allow.
    pub(crate) fn are_all_files(&self) -> bool {
        self.files.iter().all(|path| path.is_file() || !path.exists())
    }

    /// The same files, or with none, the config's file and its rotations.
    pub(crate) fn with_rotations(&self) -> Self {
        Self { files: self.files.clone(), config: self.config.clone(), reads_rotations: true }
    }

    /// Where the gateway rotates the file itself, the record is all of them, whatever the command.
    fn is_rotated(&self) -> bool {
        let audit = self.config.read_unvalidated().ok().flatten().and_then(|(_, file)| file.audit);
        audit.is_some_and(|audit| audit.max_mb.is_some())
    }

    /// Visits the lines of one file after another, behind a progress bar on a terminal.
    pub(crate) fn read_in_turn(&self, visit: impl FnMut(Place<'_>, &[u8])) -> Result<()> {
        self.read(|archive, progress| archive.read_in_turn(|file| progress.wrap_read(file), visit))
    }

    /// The same for the records of all the files, from the earliest to the latest.
    pub(crate) fn read_by_time(&self, visit: impl FnMut(Place<'_>, &[u8])) -> Result<()> {
        self.read(|archive, progress| archive.read_by_time(|file| progress.wrap_read(file), visit))
    }

    /// For a command that prints as it reads, where a bar would get among the lines.
    pub(crate) fn read_by_time_without_a_bar(&self, visit: impl FnMut(Place<'_>, &[u8])) -> Result<()> {
        self.read(|archive, _| archive.read_by_time(|file| file, visit))
    }

    fn read(&self, read: impl FnOnce(&Archive, &ProgressBar) -> Result<()>) -> Result<()> {
        let configured = self.files.is_empty().then(|| self.configured()).transpose()?;
        let hint = match configured.as_ref().is_some_and(|path| !path.exists()) {
            true => "no call is recorded yet: restart your client, and let the agent use a tool",
            false => "give the file that audit.path names in the gateway's config, or whole rotations of it",
        };
        let archive = match configured {
            Some(path) if self.reads_rotations || self.is_rotated() => Archive::with_rotations(&path),
            Some(path) => Archive::open(&[path]),
            None => Archive::open(&self.files),
        };
        let archive = archive.map_err(|error| error.with_hint(hint))?;
        let style =
            ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left").context("progress bar")?;
        let progress = ProgressBar::new(archive.bytes()).with_style(style).with_finish(ProgressFinish::AndClear);
        read(&archive, &progress).map_err(|error| error.with_hint(hint))
    }
}

/// For files that have lines, none of which can be read.
pub(crate) fn no_records(skipped_lines: u64) -> Error {
    Error::new(format!("none of the {skipped_lines} line(s) is an audit record"))
        .with_hint("give the file that audit.path names, plain or gzipped, and in UTF-8 as the gateway wrote it")
}
