//! The path by which clients start this program. It must outlast the place that `setup` was run from.
//!
//! An installed binary is named where it is. One that runs from a launcher's cache, a temporary folder or an unpacked
//! download is copied to a folder of our own, and clients start the copy.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::files::real_path;
use super::places::Places;
use super::role::NAME;
use crate::support::error::{Context, Result};
use crate::support::platform;
use crate::support::text::shell_word;

/// Folders that get emptied, in lower case. `_npx` and `dlx` are those of npx and pnpm.
const SHORT_LIVED: [&str; 7] = [".cache", "cache", "caches", "_npx", "dlx", "downloads", "tmp"];

#[derive(Debug, Clone)]
pub(crate) struct OwnProgram {
    /// What a client's entry names.
    pub path: PathBuf,
    running: PathBuf,
    /// Where the copy is kept, whether or not there is one.
    copy: PathBuf,
}

/// Outside the state folder, which people delete to start afresh, and not `~/.local/bin`, where pipx may have put the
/// Python gateway under the same name.
pub(crate) fn kept_copy(home: &Path) -> PathBuf {
    home.join(format!(".{NAME}")).join("bin").join(format!("{NAME}{EXE_SUFFIX}"))
}

impl OwnProgram {
    pub(crate) fn find(Places { home, .. }: &Places) -> Result<Self> {
        let running = env::current_exe().context("cannot find this program's own path")?;
        let copy = kept_copy(home);
        Ok(Self { path: installed_path(&running, home).unwrap_or_else(|| copy.clone()), running, copy })
    }

    pub(crate) fn is_a_copy(&self) -> bool {
        real_path(&self.path) == real_path(&self.copy)
    }

    /// Whether `program` is the copy, though an installed binary can now take its place.
    pub(super) fn supersedes(&self, program: &str) -> bool {
        real_path(Path::new(program)) == real_path(&self.copy) && !self.is_a_copy()
    }

    /// Whether clients would start a copy that is missing, or that is another version than this one.
    pub(super) fn needs_copying(&self) -> bool {
        let size = |path: &Path| path.metadata().ok().map(|file| file.len());
        let is_same =
            || size(&self.running) == size(&self.copy) && fs::read(&self.running).ok() == fs::read(&self.copy).ok();
        self.is_a_copy() && !is_same()
    }

    pub(super) fn copy(&self) -> Result<()> {
        replace(&self.copy, &self.running)
            .context(format_args!("cannot keep a copy of this program at {}", self.copy.display()))
            .map_err(|error| {
                error.with_hint("no client's file was changed; install the program, and run it from there")
            })
    }

    /// What the user can type to run this program again. The bare name may be missing, or be the Python gateway.
    pub(crate) fn command(&self) -> String {
        let is_on_path = || which::which(NAME).is_ok_and(|found| real_path(&found) == real_path(&self.copy));
        match self.is_a_copy() && self.copy.exists() && !is_on_path() {
            true => shell_word(&self.copy.to_string_lossy()),
            false => NAME.to_owned(),
        }
    }
}

/// The path that lasts, and outlives an upgrade, if the running binary has one.
fn installed_path(running: &Path, home: &Path) -> Option<PathBuf> {
    let (real, home) = (real_path(running), real_path(home));
    let is_built_here = real.with_file_name(".cargo-lock").exists();
    if !is_built_here && is_short_lived(&real, &home) {
        return None;
    }
    // Others of our name on `PATH`, such as the Python gateway and the npm launcher, do not lead to this file.
    let leads_here = |link: &PathBuf| link.is_absolute() && real_path(link) == real;
    let lasts = |link: &PathBuf| link.parent().is_some_and(|folder| !is_short_lived(&real_path(folder), &home));
    let link = which::which_all(NAME).into_iter().flatten().filter(leads_here).find(lasts);
    link.or_else(|| (is_built_here || is_upgraded_in_place(&real)).then(|| running.to_owned()))
}

/// What lies above the home folder says nothing about a file in it.
fn is_short_lived(path: &Path, home: &Path) -> bool {
    let temporary = real_path(&env::temp_dir());
    path.ancestors().take_while(|folder| *folder != home).any(|folder| {
        // uv and pipx tag their caches, wherever those are. uv tags each of its environments too.
        let is_tagged = folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists();
        is_tagged || folder == temporary || is_named(folder, &SHORT_LIVED)
    })
}

/// Whether a package manager put the binary here, and will put the next version at the same path.
fn is_upgraded_in_place(binary: &Path) -> bool {
    let folders = || binary.ancestors().skip(1);
    match folders().filter(|folder| is_named(folder, &["node_modules"])).last() {
        // The global packages of npm, of npm on Windows, and of Bun and Yarn. A project's own come and go.
        Some(packages) => packages.parent().is_some_and(|above| is_named(above, &["lib", "npm", "global"])),
        // Homebrew's cellar has a folder for each version.
        None if folders().any(|folder| is_named(folder, &["cellar"])) => false,
        None => binary.parent().is_some_and(|folder| is_named(folder, &["bin", "scripts"])),
    }
}

fn is_named(folder: &Path, names: &[&str]) -> bool {
    folder.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

/// Gateways that are running the old file go on with it, and none ever starts half of the new one.
fn replace(path: &Path, source: &Path) -> io::Result<()> {
    const SET_ASIDE: &str = ".replaced-";
    let folder = path.parent().unwrap_or(path);
    // Private, because the copy takes the mode of its source, which may let anyone write it.
    platform::create_private_folder(folder)?;
    for old in folder.read_dir()?.flatten().filter(|file| file.file_name().to_string_lossy().starts_with(SET_ASIDE)) {
        // This fails for as long as the file is running, and a later `setup` tries again.
        let _ = fs::remove_file(old.path());
    }
    let mut draft = tempfile::Builder::new().prefix(".new-").tempfile_in(folder)?;
    io::copy(&mut fs::File::open(source)?, &mut draft)?;
    draft.as_file().set_permissions(source.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    // Closed first, since a file that is open for writing cannot be run.
    let Err(refused) = draft.into_temp_path().persist(path) else { return Ok(()) };
    if !path.is_file() {
        return Err(refused.error);
    }
    // Windows will not overwrite a program that is running, but lets it be renamed.
    let aside = folder.join(format!("{SET_ASIDE}{}", jiff::Timestamp::now().as_nanosecond()));
    fs::rename(path, &aside)?;
    refused.path.persist(path).map_err(|refused| {
        let _ = fs::rename(&aside, path);
        refused.error
    })
}
