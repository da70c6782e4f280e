//! What a command says of the server that it runs, without versions, tags and extensions.

use url::Url;

use super::options::is_among;
use crate::config::starters::KnownServer;

/// Folders that lie between a project's own folder and its entry point.
const INNER_FOLDERS: &str = ". src dist build bin lib libs out target";

#[derive(Debug)]
pub(super) enum Clue {
    Package(String),
    Image(String),
    /// Also a Python module, or the file name of a script.
    Program(String),
    Url(Url),
    /// `owner/name` on GitHub.
    Repository(String),
    /// The folder that the server's source was put in.
    Folder(String),
}

impl Clue {
    pub(super) fn points_at(&self, server: &KnownServer) -> bool {
        let is_in = |names: &[String], name: &str| names.iter().any(|known| spelling(known) == spelling(name));
        match self {
            Self::Package(name) => is_in(&server.packages, name),
            Self::Program(name) => is_in(&server.programs, name),
            Self::Repository(name) => is_in(&server.repositories, name),
            Self::Folder(name) => is_in(&server.folders, name),
            // A mirror puts its own host and folders in the place of the registry.
            Self::Image(name) => server.images.iter().any(|known| {
                let path = known.split_once('/').filter(|(first, _)| first.contains('.'));
                format!("/{name}").ends_with(&format!("/{}", path.map_or(known.as_str(), |(_, path)| path)))
            }),
            Self::Url(url) => {
                let place = format!("{}{}/", url.host_str().unwrap_or_default().trim_end_matches('.'), url.path());
                server.urls.iter().any(|known| place.starts_with(&format!("{}/", known.trim_end_matches('/'))))
            }
        }
    }

    pub(super) fn url(word: &str) -> Option<Self> {
        Url::parse(word).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Self::Url)
    }

    pub(super) fn image(reference: &str) -> Vec<Self> {
        let reference = before(reference, &['@']).to_lowercase();
        let (folder, name) = reference.split_at(reference.rfind('/').map_or(0, |at| at + 1));
        let name = before(name, &[':']);
        // An image that was built on this machine has no owner, and is named after its program.
        let program = matches!(folder, "" | "localhost/").then(|| Self::Program(name.to_owned()));
        std::iter::once(Self::Image(format!("{folder}{name}"))).chain(program).collect()
    }

    /// What npm, pip or Go is told to install.
    pub(super) fn source(requirement: &str) -> Self {
        let requirement = requirement.trim().replace('\\', "/");
        let on_github = ["/github.com/", "@github.com/", "@github.com:", "/github:"]
            .iter()
            .find_map(|host| Some(format!("/{requirement}").split_once(host)?.1.to_owned()));
        let is_path = requirement.starts_with(['/', '.', '~', '$']) || requirement.get(1..3) == Some(":/");
        let name = requirement.strip_prefix("npm:").unwrap_or(&requirement);
        let (scope, name) = name.split_at(usize::from(name.starts_with('@')));
        let name = before(name, &['@', '=', '<', '>', '~', '!', '[', ';', ' ', '#']);
        match on_github {
            _ if is_path => {
                Self::Folder(requirement.trim_end_matches('/').rsplit('/').next().unwrap_or_default().into())
            }
            Some(path) => {
                let names: Vec<_> = before(&path, &['@', '#', '?']).split('/').take(2).collect();
                Self::Repository(names.join("/").trim_end_matches(".git").to_owned())
            }
            None if scope.is_empty() && name.contains('/') => Self::Repository(name.to_owned()),
            None => Self::Package(format!("{scope}{name}")),
        }
    }

    /// A file that is run.
    pub(super) fn script(path: &str) -> Vec<Self> {
        let path = path.replace('\\', "/");
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let store = names.iter().rposition(|name| is_among(name, "node_modules site-packages dist-packages"));
        let home = match store.map(|at| (names[at], &names[at + 1..])) {
            Some(("node_modules", [scope, name, ..])) if scope.starts_with('@') => {
                Some(Self::Package(format!("{scope}/{name}")))
            }
            Some(("node_modules", [name, ..])) => Some(Self::Package((*name).to_owned())),
            Some((_, [module, ..])) => Some(Self::Program((*module).to_owned())),
            _ => {
                let folder = names.iter().rev().skip(1).find(|name| !is_among(name, INNER_FOLDERS));
                folder.map(|name| Self::Folder((*name).to_owned()))
            }
        };
        std::iter::once(Self::Program(program_name(&path))).chain(home).collect()
    }
}

/// Without its folder, its Windows extension, and the version or platform in the name of a download.
pub(super) fn program_name(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_matches('"').to_lowercase();
    let name = [".exe", ".cmd", ".bat", ".ps1"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(&file);
    let is_detail = |part: &str| {
        is_among(part, "linux darwin macos windows")
            || part.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
    };
    let parts = name.split('-').enumerate().take_while(|(at, part)| *at == 0 || !is_detail(part));
    parts.map(|(_, part)| part).collect::<Vec<_>>().join("-")
}

fn before<'a>(text: &'a str, marks: &[char]) -> &'a str {
    text.split(marks).next().unwrap_or(text)
}

/// PyPI takes these spellings of a name for one.
fn spelling(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}
