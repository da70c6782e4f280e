//! `restore`: takes our recorded edits out of a client's file by a three-way merge, so that the user's later ones stay.

use std::path::PathBuf;

use serde_json::Value;

use super::client_file::ClientFile;
use super::edit::{Document, Syntax};
use super::files::{Files, Readers, beside};
use super::places::Places;
use super::role::{Role, role};
use super::scope;
use super::undo::{BACKUP, Edit, keep_copy, read_journal, write_journal};
use crate::support::error::Result;
use crate::support::text::shell_path;

#[derive(Debug)]
pub(crate) enum Restored {
    NoBackup,
    Already,
    /// Byte for byte.
    Exactly,
    /// With later edits kept. If one was inside the gateway's entry, the file as it was is saved at this path.
    Merged(Option<PathBuf>),
}

/// Files that `setup` edited only so that an allow list names the gateway of `file`.
pub(crate) fn companions(file: &ClientFile, places: &Places) -> Vec<ClientFile> {
    let files = &mut Files::default();
    let mut related = file.settings_files(places);
    related.retain(|other| {
        read_journal(&other.path, files).is_ok_and(|edits| edits.is_some_and(|edits| !edits.is_empty()))
            && other.open(files).is_ok_and(|document| gateway_paths(other, &document).is_empty())
    });
    related
}

pub(crate) fn restore(file: &ClientFile) -> Result<Restored> {
    let mut files = Files::default();
    let backup_path = beside(&file.path, BACKUP);
    let (backup, journal) = (files.read(&backup_path)?, read_journal(&file.path, &mut files)?);
    let present = files.read(&file.path)?.filter(|text| !text.trim().is_empty());
    let edits = journal.as_deref().unwrap_or_default();
    let Some(original) = edits.first().map(|edit| edit.before.as_str()).or(backup.as_deref()) else {
        return Ok(Restored::NoBackup);
    };
    let hint = format!(
        "the file was left alone; correct it, or go back with: cp {} {}",
        shell_path(&backup_path),
        shell_path(&file.path)
    );
    let mut restoration = Restoration { file, drops_an_edit: false };
    let text = match present.as_deref() {
        Some(present) => restoration.undo_all(present, journal.as_deref(), backup.as_deref()),
        None => Ok(original.to_owned()),
    };
    let text = text.map_err(|error| error.within(file.path.display()).with_hint(hint))?;

    let replaced = present.as_deref().filter(|_| restoration.drops_an_edit);
    let copy = replaced.map(|present| keep_copy(&file.path, present, &mut files)).transpose()?;
    let readers = if file.path.exists() { Readers::Same } else { Readers::Like(backup_path) };
    files.write(&file.path, &text, readers)?;
    write_journal(&file.path, Vec::new(), &mut files)?;
    files.commit()?;
    Ok(match present.as_deref() {
        Some(present) if present == text => Restored::Already,
        _ if text == original || backup.as_deref() == Some(&text) => Restored::Exactly,
        _ => Restored::Merged(copy),
    })
}

fn gateway_paths<'a>(file: &ClientFile, document: &'a Document) -> Vec<Vec<&'a str>> {
    let mut paths = Vec::new();
    for (container, _) in scope::containers(file.client, document) {
        let entries = document.get(&container).and_then(Value::as_object).into_iter().flatten();
        let gateways = entries.filter(|(name, entry)| role(name, file.client.launch(entry)) == Role::Gateway);
        paths.extend(gateways.map(|(name, _)| [container.as_slice(), &[name]].concat()));
    }
    paths
}

struct Restoration<'a> {
    file: &'a ClientFile,
    drops_an_edit: bool,
}

impl Restoration<'_> {
    fn parse(&self, text: &str) -> Result<Document> {
        let syntax = self.file.client.syntax;
        Document::parse(text, if syntax == Syntax::Toml { syntax } else { Syntax::Jsonc })
    }

    fn undo_all(&mut self, present: &str, journal: Option<&[Edit]>, backup: Option<&str>) -> Result<String> {
        let edits = journal.unwrap_or_default();
        let text = edits.iter().rev().try_fold(present.to_owned(), |text, edit| self.undo_edit(edit, &text))?;
        let Some(backup) = backup.filter(|backup| *backup != text) else { return Ok(text) };
        let has_gateway =
            |text: &str| self.parse(text).is_ok_and(|document| !gateway_paths(self.file, &document).is_empty());
        // The Python gateway made a backup, and kept no record.
        let is_unrecorded = journal.is_none() || !edits.is_empty() && has_gateway(&text) && !has_gateway(backup);
        if is_unrecorded { self.undo_from_backup(&text, backup) } else { Ok(text) }
    }

    fn undo_edit(&mut self, edit: &Edit, present: &str) -> Result<String> {
        if present == edit.after {
            return Ok(edit.before.clone());
        }
        let (before, after, mut merged) = (self.parse(&edit.before)?, self.parse(&edit.after)?, self.parse(present)?);
        self.revert(&mut merged, &before, Some(after.value()), &mut Vec::new())?;
        // A merge by lines also gives back order and layout, but is trusted only if it means the same.
        let by_lines = diffy::merge(&edit.after, present, &edit.before).ok();
        let agrees = |text: &String| {
            Document::parse(text, self.file.client.syntax).is_ok_and(|by_lines| by_lines.value() == merged.value())
        };
        Ok(by_lines.filter(agrees).unwrap_or_else(|| merged.text()))
    }

    /// Undoes, in `document` at `path`, the difference between `before` and `after`.
    fn revert<'a>(
        &mut self,
        document: &mut Document,
        before: &'a Document,
        after: Option<&'a Value>,
        path: &mut Vec<&'a str>,
    ) -> Result<()> {
        let (old, now) = (before.get(path), document.get(path));
        let remove =
            |document: &mut Document| path.split_last().map_or(Ok(()), |(key, parent)| document.remove(parent, &[key]));
        let parent = path.split_last().map(|(_, parent)| parent);
        let is_entry =
            scope::containers(self.file.client, before).iter().any(|(map, _)| Some(map.as_slice()) == parent);
        match (old, after, now) {
            _ if old == after => Ok(()),
            (Some(_), None, None) => document.copy_from(before, path),
            // The user has put a server of that name there since.
            (_, None, _) | (None, _, None) => Ok(()),
            (None, Some(added), Some(now)) if added == now => remove(document),
            (None, Some(added), Some(_)) if is_entry => {
                let name = path.last().copied().unwrap_or_default();
                // Any other is a server that `remove` gave back, and that the user has changed since.
                if role(name, self.file.client.launch(added)) != Role::Gateway {
                    return Ok(());
                }
                self.drops_an_edit = true;
                remove(document)
            }
            (_, Some(Value::Object(new)), Some(Value::Object(_)) | None) => {
                // Put back before taking out, so that a map is never empty on the way.
                let old_keys = old.and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
                let keys: indexmap::IndexSet<_> = old_keys.chain(new.keys()).collect();
                keys.into_iter().try_for_each(|key| {
                    path.push(key);
                    let reverted = self.revert(document, before, new.get(key), path);
                    path.pop();
                    reverted
                })
            }
            (Some(old), Some(new), Some(now)) if new == now => document.set(path, old),
            (_, Some(Value::Array(new)), Some(Value::Array(now))) => {
                let was_there = |item: &Value| old.and_then(Value::as_array).is_some_and(|old| old.contains(item));
                let kept: Value = now.iter().filter(|item| was_there(item) || !new.contains(item)).cloned().collect();
                document.set(path, &kept)
            }
            _ => Ok(()),
        }
    }

    /// With only a backup to go by: its missing servers come back, and a gateway that it lacks goes.
    fn undo_from_backup(&mut self, present: &str, backup: &str) -> Result<String> {
        let (before, now) = (self.parse(backup)?, self.parse(present)?);
        let mut merged = now.clone();
        for (container, _) in scope::containers(self.file.client, &before) {
            for name in before.get(&container).and_then(Value::as_object).into_iter().flat_map(|map| map.keys()) {
                let path = [container.as_slice(), &[name]].concat();
                if merged.get(&path).is_none() {
                    merged.copy_from(&before, &path)?;
                }
            }
        }
        for path in gateway_paths(self.file, &now).iter().filter(|path| before.get(path).is_none()) {
            path.split_last().map_or(Ok(()), |(name, container)| merged.remove(container, &[name]))?;
        }
        // That gateway rewrote the whole file as plain JSON, so a new layout is no edit of the user's.
        let is_untouched = merged.value() == before.value() && Document::parse(present, Syntax::Json).is_ok();
        Ok(if is_untouched { backup.to_owned() } else { merged.text() })
    }
}
