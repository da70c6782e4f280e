//! Finds each upstream's mapping: a file in `mappings_dir`, or else the starter of that name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Config, Unclassified, UpstreamConfig, starters, yaml};
use crate::classify::{Mapping, Settings};
use crate::support::error::{Context, Error, Result};
use crate::support::platform;
use crate::support::text::clip;

/// As the value of `extends`, the starter of the file's own name.
const OWN_STARTER: &str = "starter";
const LONGEST_NAME: usize = 64;

/// `wrap` has no config to name a folder, so it reads this one, if it exists.
pub(crate) fn folder_for_wrap() -> Option<PathBuf> {
    Some(platform::own_config_folder()?.join("mappings"))
}

/// Whether `folder` holds a mapping file for `system`.
pub(crate) fn has_file(folder: Option<&Path>, system: &str) -> bool {
    folder.is_some_and(|folder| files_in(folder, None).is_ok_and(|files| files.contains_key(system)))
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Mappings {
    by_system: BTreeMap<String, Arc<Mapping>>,
    /// The operator's own files, by system.
    files: BTreeMap<String, PathBuf>,
    /// What those files said when they were loaded.
    texts: BTreeMap<String, Arc<str>>,
}

impl Mappings {
    /// Reads every file in `mappings_dir`, and only those starters that an upstream uses.
    pub(crate) fn load(config: &Config) -> Result<Self> {
        let mappings = Self::load_quietly(config)?;
        for (path, tools) in mappings.without_externality() {
            tracing::warn!(
                "{}: no externality is given for {}, so it is `physical`, which the outbound budget does not count",
                path.display(),
                tools.join(", ")
            );
        }
        Ok(mappings)
    }

    /// For a command that reports [`Mappings::without_externality`] itself.
    pub(crate) fn load_quietly(config: &Config) -> Result<Self> {
        let files = match &config.mappings_dir {
            Some(folder) => files_in(folder, config.path.as_deref())?,
            None => BTreeMap::new(),
        };
        let used = config.upstreams.iter().map(|upstream| &upstream.target.system);
        let mut mappings = Self { files: files.clone(), ..Self::default() };
        for system in files.keys().chain(used) {
            mappings.resolve(system, &[])?;
        }
        Ok(mappings)
    }

    /// The mapping of `system`, over those that it extends. `extenders` are the files that led to it.
    fn resolve(&mut self, system: &str, extenders: &[&str]) -> Result<Option<Arc<Mapping>>> {
        if let Some(known) = self.by_system.get(system) {
            return Ok(Some(known.clone()));
        }
        let found = match self.files.get(system).cloned() {
            Some(path) => Some(self.read(system, &path, extenders)?),
            None => starters::load(system)?,
        };
        self.by_system.extend(found.clone().map(|mapping| (system.to_owned(), mapping)));
        Ok(found)
    }

    fn read(&mut self, system: &str, path: &Path, extenders: &[&str]) -> Result<Arc<Mapping>> {
        let chain = starters::lengthened(extenders, system).map_err(|error| error.within(path.display()))?;
        let text = yaml::read_text(path)?;
        let mut mapping: Mapping = yaml::parse(&text, path)?;
        self.texts.insert(system.to_owned(), text.into());
        check(&mapping, path)?;
        if let Some(written) = mapping.extends.as_deref().map(str::trim) {
            let name = if written.eq_ignore_ascii_case(OWN_STARTER) { system } else { written };
            let base = if name == system { starters::load(name)? } else { self.resolve(name, &chain)? };
            mapping.base = Some(base.ok_or_else(|| self.unknown_base(name, system).within(path.display()))?);
        }
        Ok(Arc::new(mapping))
    }

    fn unknown_base(&self, name: &str, system: &str) -> Error {
        let name = clip(name, LONGEST_NAME);
        let mut known: Vec<&str> = starters::names().collect();
        known.extend(self.files.keys().map(String::as_str).filter(|other| *other != system).chain([OWN_STARTER]));
        let scored = known.into_iter().map(|known| (strsim::jaro_winkler(&name.to_lowercase(), known), known));
        let hint = match scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(likeness, _)| *likeness > 0.85) {
            Some((_, nearest)) => format!("did you mean `extends: {nearest}`?"),
            None => "name a starter, or another file in this folder without its extension".into(),
        };
        let others = if name == system { "" } else { " or mapping file" };
        Error::new(format!("`extends`: there is no starter{others} named '{name}'")).with_hint(hint)
    }

    pub(crate) fn settings_for(&self, upstream: &UpstreamConfig) -> Settings {
        Settings {
            mapping: self.by_system.get(&upstream.target.system).cloned(),
            trust_annotations: upstream.trust_annotations,
            inspect_sql: upstream.inspect_sql,
            hold_unclassified: upstream.unclassified == Unclassified::Hold,
            has_profile: upstream.has_profile,
            folders: upstream.folders(),
        }
    }

    pub(crate) fn is_extended(&self, system: &str) -> bool {
        let Some(mapping) = self.by_system.get(system) else { return false };
        self.by_system.values().filter_map(|other| other.base.as_ref()).any(|base| Arc::ptr_eq(base, mapping))
    }

    /// Each file that has entries with no externality, and their tools.
    pub(crate) fn without_externality(&self) -> impl Iterator<Item = (&Path, Vec<&str>)> {
        self.files.iter().filter_map(|(system, path)| {
            let tools = Vec::from_iter(self.by_system.get(system)?.tools_without_externality());
            (!tools.is_empty()).then_some((path.as_path(), tools))
        })
    }

    /// The operator's own file for `system`, and the text that was loaded from it.
    pub(crate) fn written(&self, system: &str) -> Option<(&Path, &str)> {
        Some((self.files.get(system)?.as_path(), &**self.texts.get(system)?))
    }

    /// The operator's own entries for `system`, as they are written.
    pub(crate) fn written_entries(&self, system: &str) -> Result<Map<String, Value>> {
        let Some((path, text)) = self.written(system) else { return Ok(Map::new()) };
        let mut document: serde_yaml::Value = yaml::parse(text, path)?;
        yaml::merge_inside_out(&mut document).context(path.display())?;
        let document = serde_json::to_value(document).unwrap_or_default();
        // Loading has shown that the files do not extend each other in a circle.
        let base = self.by_system.get(system).and_then(|mapping| mapping.extends.as_deref()).map(str::trim);
        let base = base.filter(|base| *base != system && !base.eq_ignore_ascii_case(OWN_STARTER));
        let mut entries = base.map(|base| self.written_entries(base)).transpose()?.unwrap_or_default();
        for (tool, mut entry) in document["tools"].as_object().cloned().unwrap_or_default() {
            if let Some((entry, magnitude)) = entry.as_object_mut().zip(document.get("magnitude")) {
                entry.entry("magnitude").or_insert_with(|| magnitude.clone());
            }
            entries.insert(tool, entry);
        }
        Ok(entries)
    }

    pub(crate) fn files(&self) -> &BTreeMap<String, PathBuf> {
        &self.files
    }
}

pub(crate) fn files_in(folder: &Path, config_file: Option<&Path>) -> Result<BTreeMap<String, PathBuf>> {
    let paths: Vec<_> = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .context(format_args!("cannot read mappings_dir {}", folder.display()))
        .map_err(|error| {
            error.with_hint("create the folder, or remove the setting to use only the starter mappings")
        })?;
    let mut files = BTreeMap::new();
    for path in paths.into_iter().filter(|path| Some(path.as_path()) != config_file) {
        let Some(system) = system_of(&path) else { continue };
        if let Some(other) = files.insert(system.to_owned(), path.clone()) {
            return Err(Error::new(format!("{} and {} map the same system", path.display(), other.display()))
                .with_hint("keep one of them"));
        }
    }
    Ok(files)
}

/// Hidden files are what editors and macOS leave behind.
fn system_of(path: &Path) -> Option<&str> {
    let (system, extension) = path.file_name()?.to_str()?.rsplit_once('.')?;
    let is_yaml = extension.eq_ignore_ascii_case("yaml") || extension.eq_ignore_ascii_case("yml");
    (is_yaml && !system.starts_with('.')).then_some(system)
}

fn check(mapping: &Mapping, origin: &Path) -> Result<()> {
    yaml::check_version(mapping.version, origin)?;
    if mapping.says_nothing() {
        return Err(Error::new("missing field `tools`")
            .within(origin.display())
            .with_hint("a mapping needs `tools:`, `extends:` or both"));
    }
    Ok(())
}
