//! Files as they will be: edits gather in memory, and reach the disk together and atomically.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use tempfile::NamedTempFile;

use crate::support::error::{Context, Error, Result};
use crate::support::platform;

/// Claude Code keeps its history beside its servers, so these outgrow our own files.
const MAX_BYTES: u64 = 64 << 20;
const MAX_LINKS: usize = 40;

/// Who may read a file once it is written.
#[derive(Debug, Clone)]
pub(super) enum Readers {
    /// Whoever could before.
    Same,
    Owner,
    /// Whoever can read this other file.
    Like(PathBuf),
}

#[derive(Debug, Clone)]
struct Tracked {
    on_disk: Option<Arc<str>>,
    pending: Option<(Arc<str>, Readers)>,
}

/// Keyed by real path, so that two links to one file see each other's edits.
#[derive(Debug, Clone, Default)]
pub(crate) struct Files(IndexMap<PathBuf, Tracked>);

impl Files {
    fn track(&mut self, path: &Path) -> Result<&mut Tracked> {
        Ok(match self.0.entry(real_path(path)) {
            indexmap::map::Entry::Occupied(known) => known.into_mut(),
            indexmap::map::Entry::Vacant(new) => {
                new.insert(Tracked { on_disk: read(path)?.map(Arc::from), pending: None })
            }
        })
    }

    /// The text with our edits so far, or nothing if there is no such file.
    pub(super) fn read(&mut self, path: &Path) -> Result<Option<Arc<str>>> {
        let file = self.track(path)?;
        Ok(file.pending.as_ref().map(|(text, _)| text.clone()).or_else(|| file.on_disk.clone()))
    }

    pub(super) fn on_disk(&mut self, path: &Path) -> Result<Option<Arc<str>>> {
        Ok(self.track(path)?.on_disk.clone())
    }

    /// Files reach the disk in the order of their last write.
    pub(super) fn write(&mut self, path: &Path, text: &str, readers: Readers) -> Result<()> {
        let mut file = self.track(path)?.clone();
        let was_private = matches!(file.pending, Some((_, Readers::Owner)));
        let changed = file.on_disk.as_deref() != Some(text);
        file.pending = changed.then(|| (text.into(), if was_private { Readers::Owner } else { readers }));
        let real = real_path(path);
        self.0.shift_remove(&real);
        self.0.insert(real, file);
        Ok(())
    }

    pub(crate) fn changed(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, file)| file.pending.is_some()).map(|(path, _)| path.as_path())
    }

    /// Prepares every file before replacing any, so that a full disk or a locked file or folder changes nothing.
    pub(crate) fn commit(self) -> Result<()> {
        let mut staged = Vec::new();
        for (path, file) in &self.0 {
            if let Some((text, readers)) = &file.pending {
                let draft = stage(path, text, readers).context(format_args!("cannot write {}", path.display()));
                staged.push((path, file, draft.map_err(|error| error.with_hint("no file was changed"))?));
            }
        }
        let _locks = lock_folders(self.changed());
        for (path, file, _) in &staged {
            if read(path)?.as_deref() != file.on_disk.as_deref() {
                return Err(Error::new(format!("another program has just changed {}", path.display()))
                    .with_hint("no file was changed; run the command again"));
            }
        }
        for (path, _, draft) in staged {
            platform::replace(draft, path).context(format_args!("cannot replace {}", path.display()))?;
        }
        Ok(())
    }
}

/// Makes two of our commands take turns, where the system can lock a folder.
fn lock_folders<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<File> {
    let folders: std::collections::BTreeSet<_> = paths.filter_map(Path::parent).map(real_path).collect();
    folders.iter().filter_map(|folder| File::open(folder).ok()).filter(|folder| folder.lock().is_ok()).collect()
}

fn stage(path: &Path, text: &str, readers: &Readers) -> io::Result<NamedTempFile> {
    platform::check_replaceable(path)?;
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".reeflex-mcp-").tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    let model = if let Readers::Like(model) = readers { model } else { path };
    // A temporary file starts private, which suits every file that is new.
    if let Ok(model) = fs::metadata(model) {
        platform::copy_access(draft.as_file(), &model, matches!(readers, Readers::Owner))?;
    }
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// The text of a file, or nothing if there is none.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    let shown = path.display();
    let metadata = match fs::metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found.context(format_args!("cannot read {shown}"))?,
    };
    if !metadata.is_file() {
        return Err(Error::new(format!("{shown} is not a file")));
    }
    if metadata.len() > MAX_BYTES {
        return Err(Error::new(format!("{shown} is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    String::from_utf8(fs::read(path).context(format_args!("cannot read {shown}"))?)
        .map(Some)
        .map_err(|_| Error::new(format!("{shown} is not UTF-8 text")).with_hint("save it with the UTF-8 encoding"))
}

/// Where a write to `path` lands, even through a link whose target does not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    platform::canonical(path).unwrap_or_else(|_| {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
    })
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).context(format_args!("cannot find '{}'", path.display()))
}

/// `path` with `suffix` after its whole name.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
