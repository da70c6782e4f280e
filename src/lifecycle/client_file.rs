//! One config file of one client: finding those that there are, and telling whose a given file is.

use std::path::{Path, PathBuf};

use super::clients::{self, Client};
use super::edit::{Document, Syntax};
use super::files::{self, Files};
use super::places::{Places, tidied};
use crate::support::error::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct ClientFile {
    pub client: &'static Client,
    /// Absolute.
    pub path: PathBuf,
    /// The project that it belongs to. A user-level file has none.
    pub project: Option<PathBuf>,
}

impl ClientFile {
    /// Every place where a client may have a file, the project's first.
    pub(crate) fn all(places: &Places) -> Vec<Self> {
        let user = user_files(places);
        let project = project_files().map(|(client, path)| Self {
            client,
            path: tidied(places.project.join(path)),
            project: Some(places.project.clone()),
        });
        // In the home folder, `./.cursor/mcp.json` is the user's own file.
        let project = project.filter(|file| user.iter().all(|other| !same_place(&other.path, &file.path)));
        project.chain(user.iter().cloned()).collect()
    }

    pub(crate) fn existing(places: &Places) -> Vec<Self> {
        Self::all(places).into_iter().filter(|file| file.path.exists()).collect()
    }

    /// Tells the client by the file's place, then its name, then its contents.
    pub(crate) fn recognise(path: &Path, places: &Places) -> Result<Self> {
        let path = files::absolute(path)?;
        if let Some(known) = user_files(places).into_iter().find(|file| same_place(&file.path, &path)) {
            return Ok(known);
        }
        if let Some((client, relative)) = project_files().find(|(_, relative)| path.ends_with(relative)) {
            let project = path.ancestors().nth(relative.split('/').count()).map(Path::to_owned);
            return Ok(Self { client, path, project });
        }
        let owns_the_name = |client: &&&Client| client.unique_file_name.is_some_and(|name| path.ends_with(name));
        if let Some(client) = clients::ALL.iter().find(owns_the_name) {
            return Ok(Self { client, path, project: None });
        }
        let client = clients::guess(&path, &files::read(&path).ok().flatten().unwrap_or_default());
        Ok(Self { client, path, project: Some(places.project.clone()) })
    }

    /// Whether `--client name` chooses this file.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let names_this_file =
            |(flag, path): &(&str, &str)| *flag == name && self.project.is_some() && self.path.ends_with(path);
        self.client.flag() == name
            || self.client.aliases.contains(&name)
            || self.client.file_flags.iter().any(names_this_file)
    }

    /// `places`, seen from the project that this file belongs to.
    pub(super) fn places(&self, places: &Places) -> Places {
        Places { project: self.project.clone().unwrap_or_else(|| places.project.clone()), ..places.clone() }
    }

    /// The other files whose settings apply to the servers of this one.
    pub(super) fn settings_files(&self, places: &Places) -> Vec<Self> {
        let others = (self.client.settings_files)(&self.places(places), &self.path)
            .into_iter()
            .filter(|path| *path != self.path);
        others.map(|path| self.sibling(path)).collect()
    }

    /// Another file that the same client reads.
    pub(super) fn sibling(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    /// A strict JSON parser refuses the whole file for a byte order mark. We keep it, since the bytes are the user's.
    pub(super) fn byte_order_mark_warning(&self, files: &mut Files) -> Option<String> {
        let is_strict = matches!(self.client.syntax, Syntax::Json | Syntax::JsonWithComments);
        files.read(&self.path).ok()?.filter(|text| is_strict && text.starts_with('\u{feff}'))?;
        Some(format!(
            "{} starts with a byte order mark (BOM), for which its client may refuse it; save it as UTF-8 without one",
            self.path.display()
        ))
    }

    /// A missing file is an error, and an empty one is not.
    pub(super) fn open(&self, files: &mut Files) -> Result<Document> {
        let shown = self.path.display();
        let text = files.read(&self.path)?.ok_or_else(|| Error::new(format!("there is no file at {shown}")))?;
        Document::parse(&text, self.client.syntax)
            .map_err(|error| error.within(shown).with_hint("the file was left alone; correct it and try again"))
    }
}

fn project_files() -> impl Iterator<Item = (&'static Client, &'static str)> {
    clients::ALL.iter().flat_map(|client| client.project_files.iter().map(|path| (*client, *path)))
}

fn user_files(places: &Places) -> Vec<ClientFile> {
    let files_of = |client: &'static Client| {
        (client.user_files)(places).into_iter().map(move |path| ClientFile {
            client,
            path: tidied(path),
            project: None,
        })
    };
    let mut seen = std::collections::HashSet::new();
    // A variable may name the usual folder.
    clients::ALL.iter().copied().flat_map(files_of).filter(|file| seen.insert(file.path.clone())).collect()
}

/// Whether two paths name one entry of one folder. The entry itself may be a link.
fn same_place(one: &Path, other: &Path) -> bool {
    one.file_name() == other.file_name() && one.parent().map(files::real_path) == other.parent().map(files::real_path)
}
