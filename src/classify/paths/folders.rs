//! Resolves a path as text, from the home folder and the server's working folder.

use std::borrow::Cow;

use super::segments::Segments;
use super::text::{below, folded, has_drive, is_absolute, joined, name_of, normalised};
use super::windows::{as_windows_reads, from_drives_folder, share_of};
use crate::support::platform::System;

/// The ways to name the home folder or one in it, each with what follows the home folder.
const HOME_SPELLINGS: [(&str, &str); 10] = [
    ("~", ""),
    ("$HOME", ""),
    ("${HOME}", ""),
    ("%USERPROFILE%", ""),
    ("$env:USERPROFILE", ""),
    ("$env:HOME", ""),
    ("%APPDATA%", "/AppData/Roaming"),
    ("$env:APPDATA", "/AppData/Roaming"),
    ("%LOCALAPPDATA%", "/AppData/Local"),
    ("$env:LOCALAPPDATA", "/AppData/Local"),
];

#[derive(Debug, Clone)]
pub(crate) struct Folders {
    pub(in crate::classify) system: System,
    /// `~` itself, if this user has none.
    pub(in crate::classify) home: String,
    pub(in crate::classify) home_segments: Segments,
    /// Not known of a server that is reached by URL.
    pub(in crate::classify) working: Option<String>,
    /// The Windows network share that the working folder is on.
    pub(in crate::classify) share: Option<String>,
}

impl Default for Folders {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Folders {
    pub(crate) fn new(home: Option<&str>, working: Option<&str>) -> Self {
        Self::on(System::THIS, home, working)
    }

    pub(crate) fn on(system: System, home: Option<&str>, working: Option<&str>) -> Self {
        let clean = |folder: &str| normalised(&respelt(system, folder));
        let (home, share) = (home.map_or("~".into(), clean), working.and_then(|folder| share(system, folder)));
        Self { system, home_segments: Segments::of(&home), home, working: working.map(clean), share }
    }

    /// The same, for a call that names its own working folder.
    pub(crate) fn working_in(&self, folder: &str) -> Self {
        let share = share(self.system, folder).or_else(|| self.share.clone());
        Self { working: Some(self.resolve(folder)), share, ..self.clone() }
    }

    /// The path that `text` names, to a server that expands the home folder and takes `file:` URLs.
    pub(crate) fn resolve(&self, text: &str) -> String {
        let text = from_file_url(self.system, text).map_or(Cow::Borrowed(text), Cow::Owned);
        self.join(self.working.as_deref(), &self.with_home(&respelt(self.system, &text)))
    }

    /// Where `path`, which has forward slashes, leads from `folder`.
    pub(in crate::classify) fn join(&self, folder: Option<&str>, path: &str) -> String {
        if self.system == System::Windows
            && let Some(whole) = from_drives_folder(folder, path)
        {
            return normalised(&whole);
        }
        let on_share =
            self.share.as_deref().zip(folder).and_then(|(share, folder)| Some((share, below(folder, share)?)));
        match on_share.filter(|_| !is_absolute(path)) {
            // `..` cannot leave a share.
            Some((share, inside)) => normalised(&format!("{share}{}", normalised(&format!("{inside}/{path}")))),
            None => joined(folder, path),
        }
    }

    /// `path`, in a form that is equal for all the spellings that are surely one path on this system.
    pub(super) fn comparable<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.system.ignores_case() { folded(path).into() } else { path.into() }
    }

    /// Another path that `text` may name, to a server that also trims, unquotes and unescapes it.
    pub(in crate::classify) fn resolve_leniently(&self, text: &str) -> Option<String> {
        let trimmed = text.trim().trim_matches(['"', '\'']);
        // To a server in a container, `//a/b` is no network share, and so `..` can leave it.
        let trimmed =
            trimmed.strip_prefix('/').filter(|rest| rest.starts_with('/') && rest.contains("/..")).unwrap_or(trimmed);
        let is_plain = trimmed.len() == text.len() && !text.contains(['%', '\\']);
        let respelt = || percent_encoding::percent_decode_str(trimmed).decode_utf8_lossy().replace('\\', "/");
        (!is_plain).then(|| self.resolve(&respelt())).filter(|lenient| *lenient != self.resolve(text))
    }

    fn with_home<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (first, rest) = text.split_at(text.find(['/', '\\']).unwrap_or(text.len()));
        let home = match (in_home(first), first.strip_prefix('~')) {
            (Some(folder), _) => Some(format!("{}{folder}", self.home)),
            (_, Some(user)) if !rest.is_empty() => self.home_of(user),
            _ => None,
        };
        home.map_or(Cow::Borrowed(text), |home| Cow::Owned(home + &rest.replace('\\', "/")))
    }

    pub(in crate::classify) fn user(&self) -> &str {
        name_of(&self.home)
    }

    /// What `~user` most likely stands for.
    pub(in crate::classify) fn home_of(&self, user: &str) -> Option<String> {
        let is_name = user.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) && !user.starts_with(['-', '.']);
        match user {
            _ if user.is_empty() || user == self.user() => Some(self.home.clone()),
            "root" => Some("/root".into()),
            _ => is_name.then(|| joined(Some(&self.home), &format!("../{user}"))),
        }
    }
}

/// What follows the home folder in the folder that `name` stands for, if it stands for one.
pub(super) fn in_home(name: &str) -> Option<&'static str> {
    HOME_SPELLINGS.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(name)).map(|(_, folder)| *folder)
}

fn from_file_url(system: System, text: &str) -> Option<String> {
    text.trim_start().get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:"))?;
    let url = url::Url::parse(text).ok()?;
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    Some(match url.host_str() {
        Some("~") => format!("~{path}"),
        Some(server) if system == System::Windows => format!("//{server}{path}"),
        _ => path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(&path).to_owned(),
    })
}

/// Outside Windows, a backslash separates folders only in a path that is plainly written for it.
fn respelt(system: System, text: &str) -> Cow<'_, str> {
    let is_for_windows = system == System::Windows || has_drive(text) || text.starts_with('\\');
    if is_for_windows { as_windows_reads(text).into() } else { text.into() }
}

fn share(system: System, folder: &str) -> Option<String> {
    (system == System::Windows).then(|| share_of(&as_windows_reads(folder)).map(str::to_owned)).flatten()
}
