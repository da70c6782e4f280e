//! `reeflex-mcp.lock`: digests of the tool definitions that the operator has accepted.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::draft::draft_of;
use super::{Config, yaml};
use crate::support::error::{Context, Error, Result};
use crate::support::limits;
use crate::support::platform;
use crate::support::scalars::UniqueMap;
use crate::wire::Tool;

const FILE_NAME: &str = "reeflex-mcp.lock";
const HEADER: &str = "# Written by `reeflex-mcp pin`. A tool that differs from its digest here is withheld.\n";
const PART_DIGITS: usize = 8;

/// The pins of one upstream, by tool name.
pub(crate) type ToolPins = BTreeMap<String, Pin>;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Pins {
    pub upstreams: BTreeMap<String, ToolPins>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pin {
    /// Of the whole definition. This alone decides.
    sha256: String,
    /// A short digest of each field, to tell a person which one changed.
    #[serde(default)]
    parts: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `version:` and `upstreams:`")]
struct LockFile<Upstreams> {
    version: u32,
    upstreams: Upstreams,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Pins {
    /// Beside the config file. `wrap` has none.
    pub(crate) fn path(config: &Config) -> Option<PathBuf> {
        config.path.as_ref().map(|path| path.with_file_name(FILE_NAME))
    }

    /// With no lock file nothing is pinned. One that cannot be read is an error, or damage would unpin everything.
    pub(crate) fn load(config: &Config) -> Result<Self> {
        let absent = |path: &PathBuf| path.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound);
        Self::path(config).filter(|path| !absent(path)).map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    fn read(path: &Path) -> Result<Self> {
        let damaged = |error: Error| error.with_hint("restore the file, or delete it and run `reeflex-mcp pin`");
        let text = yaml::read_text(path).map_err(damaged)?;
        let file = yaml::parse::<LockFile<UniqueMap<ToolPins>>>(&text, path);
        // A later format may not parse as this one, and its version is the better message.
        let version = match &file {
            Ok(file) => Some(file.version),
            Err(_) => yaml::parse::<Versioned>(&text, path).ok().map(|file| file.version),
        };
        yaml::check_version(version, path)?;
        Ok(Self { upstreams: file.map_err(damaged)?.upstreams.0.into_iter().collect() })
    }

    /// Replaces the file in one step, so that a gateway never reads half of it.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let attempt = format!("cannot write {}", path.display());
        let body = serde_yaml::to_string(&LockFile { version: 1, upstreams: &self.upstreams }).context(&attempt)?;
        if (HEADER.len() + body.len()) as u64 > limits::FILE_BYTES {
            return Err(Error::new(format!(
                "{attempt}: it would be over the limit of {} MiB",
                limits::FILE_BYTES >> 20
            ))
            .with_hint("pin only some upstreams, by naming them"));
        }
        // Upstreams choose the names in it, and one that broke the file would stop the gateway.
        yaml::parse::<LockFile<UniqueMap<ToolPins>>>(&body, path)
            .map_err(|error| error.within("nothing was pinned"))?;
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let draft = draft_of(&target, &format!("{HEADER}{body}")).context(&attempt)?;
        platform::replace(draft, &target).context(attempt)
    }

    /// The upstreams that have pins, but that the config no longer has.
    pub(crate) fn stale(&self, config: &Config) -> Vec<String> {
        let is_gone = |name: &&String| config.upstreams.iter().all(|upstream| upstream.name != **name);
        self.upstreams.keys().filter(is_gone).cloned().collect()
    }

    /// Why this tool must be kept from clients: it is "changed" or "new".
    pub(crate) fn withholds(&self, upstream: &str, tool: &Tool) -> Option<&'static str> {
        match self.upstreams.get(upstream)?.get(&tool.name) {
            None => Some("new"),
            Some(pin) => (pin.sha256 != tool.canonical().sha256()).then_some("changed"),
        }
    }
}

impl Pin {
    pub(crate) fn of(tool: &Tool) -> Self {
        let definition = tool.canonical();
        let fields = definition.view().members().filter_map(|(field, value)| Some((field.as_text()?, value)));
        let short = |value| definition.part(value).sha256().chars().take(PART_DIGITS).collect();
        let parts =
            fields.filter(|(field, _)| field != "name").map(|(field, value)| (field.into_owned(), short(value)));
        Self { parts: parts.collect(), sha256: definition.sha256() }
    }

    /// The fields that differ, or `None` if the definitions are the same.
    pub(crate) fn changes<'a>(&'a self, other: &'a Self) -> Option<BTreeSet<&'a str>> {
        let fields = self.parts.keys().chain(other.parts.keys()).map(String::as_str);
        let differing = fields.filter(|field| self.parts.get(*field) != other.parts.get(*field));
        (self.sha256 != other.sha256).then(|| differing.collect())
    }
}
