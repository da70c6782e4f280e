//! A glob on paths. It can say that a path surely matches, or that a call could reach something that does.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};
use unicode_normalization::UnicodeNormalization;

use super::folders::{Folders, in_home};
use super::segments::{Segment, Segments};
use super::short_names::could_stand_for;
use super::text::{below, is_absolute, normalised};
use super::windows::{past_a_drives_alias, with_slashes};
use crate::support::platform::System;

/// With the home folder's, the names of a glob must fit the bits of one number.
const MOST_NAMES: usize = 64;
const MOST_ALTERNATIVES: usize = 256;

#[derive(Debug)]
pub(crate) struct PathGlob {
    text: String,
    /// One for each choice of the glob's braces.
    shapes: Vec<Shape>,
    /// Compiling is slow, and most globs are never needed for more than a doubt.
    /// The second is for systems that ignore letter case.
    exact: [OnceLock<Option<Box<GlobMatcher>>>; 2],
}

#[derive(Debug)]
struct Shape {
    in_home: bool,
    drive: Option<char>,
    segments: Vec<Segment>,
}

impl PathGlob {
    /// A relative glob may start in any folder.
    pub(crate) fn new(glob: &str) -> Result<Self, String> {
        let glob = match glob.starts_with(r"\\").then(|| with_slashes(glob)) {
            Some(anywhere) if anywhere == "/**" => return Err(format!("`{glob}` names no drive or share")),
            slashed => slashed.unwrap_or_else(|| glob.replace('\\', "/")),
        };
        let (first, rest) = glob.split_at(glob.find('/').unwrap_or(glob.len()));
        let from_home = in_home(first).map(|folder| format!("~{folder}{rest}"));
        let text: String = normalised(from_home.as_ref().unwrap_or(&glob)).nfc().collect();
        Glob::new(&text).map_err(|cause| cause.to_string())?;
        let choices = alternatives(&text).ok_or(format!("`{glob}` has over {MOST_ALTERNATIVES} alternatives"))?;
        let shapes = Vec::from_iter(choices.iter().map(|choice| Shape::of(choice)));
        if shapes.iter().any(|shape| shape.segments.len() >= MOST_NAMES) {
            return Err(format!("`{glob}` is over {MOST_NAMES} folders deep"));
        }
        Ok(Self { text, shapes, exact: Default::default() })
    }

    /// Of an absolute path on this machine, in which only `*` and `?` are special.
    pub(crate) fn of_path(path: &str, folders: &Folders) -> Self {
        let text = folders.resolve(path);
        let Segments { list: mut segments, drive, .. } = Segments::of(&text);
        segments.truncate(MOST_NAMES - 1);
        Self { text, shapes: vec![Shape { in_home: false, drive, segments }], exact: Default::default() }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether `path`, which is normalised, surely matches on this system.
    pub(crate) fn is_match(&self, path: &str, folders: &Folders) -> bool {
        let compile = || {
            let glob = GlobBuilder::new(&folders.comparable(&self.text)).literal_separator(true).build();
            glob.ok().map(|glob| Box::new(glob.compile_matcher()))
        };
        let [with_case, without_case] = &self.exact;
        let exact = if folders.system.ignores_case() { without_case } else { with_case };
        let Some(exact) = exact.get_or_init(compile) else { return false };
        let path: String = folders.comparable(path).nfc().collect();
        match below(&path, &folders.comparable(&folders.home)) {
            Some(rest) if self.text.starts_with('~') => exact.is_match(format!("~{rest}")),
            _ => exact.is_match(&path),
        }
    }

    /// Whether `path` could be a match, or lie inside one. With `recursive`, also whether it could hold one.
    pub(in crate::classify) fn could_reach(&self, path: &Segments, recursive: bool, folders: &Folders) -> bool {
        self.meets(path, Reach { inside: true, ..Reach::doubtful(recursive, folders) }, folders)
    }

    /// As `could_reach`, but a match on a folder says nothing of what is inside it.
    pub(super) fn could_be(&self, path: &Segments, recursive: bool, folders: &Folders) -> bool {
        self.meets(path, Reach::doubtful(recursive, folders), folders)
    }

    /// As `could_be`, but by the names as they are written. It is for a match that relaxes a judgement.
    pub(super) fn names(&self, path: &Segments, folders: &Folders) -> bool {
        self.meets(path, Reach { inside: false, above: false, by_alias: false }, folders)
    }

    fn meets(&self, path: &Segments, reach: Reach, folders: &Folders) -> bool {
        let meets = |path: &Segments| self.shapes.iter().any(|shape| shape.meets(path, reach, folders));
        meets(path) || reach.by_alias && past_a_drives_alias(path).is_some_and(|rest| meets(&rest))
    }

    pub(crate) fn is_anchored(&self) -> bool {
        is_absolute(&self.text)
    }
}

#[derive(Clone, Copy)]
struct Reach {
    inside: bool,
    above: bool,
    /// Windows has second names for drives and for files.
    by_alias: bool,
}

impl Reach {
    fn doubtful(recursive: bool, folders: &Folders) -> Self {
        Self { inside: false, above: recursive, by_alias: folders.system == System::Windows }
    }

    fn admits(self, wanted: &Segment, touched: &Segment) -> bool {
        wanted.admits(touched) || self.by_alias && could_stand_for(touched.text(), wanted.text())
    }
}

impl Shape {
    fn of(glob: &str) -> Self {
        let in_home = glob.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let Segments { list: mut segments, drive, .. } = Segments::of(&without_classes(in_home.unwrap_or(glob)));
        if !is_absolute(glob) && segments.first() != Some(&Segment::Deep) {
            segments.insert(0, Segment::Deep);
        }
        Self { in_home: in_home.is_some(), drive, segments }
    }

    /// A path with no drive could be on any. But `F:\**` says nothing except the drive, and must not match every such path.
    fn is_on_another_drive(&self, path: &Segments, folders: &Folders) -> bool {
        match (if self.in_home { folders.home_segments.drive } else { self.drive }, path.drive) {
            (None, _) => false,
            (Some(wanted), Some(touched)) => wanted != touched,
            (Some(_), None) => {
                let is_anywhere = path.list.first() == Some(&Segment::Deep);
                !self.in_home && path.is_absolute && !is_anywhere && !self.segments.iter().any(says_something)
            }
        }
    }

    /// Follows the path through the glob. Bit `n` of `places` says that the glob's first `n` names may be behind us.
    fn meets(&self, path: &Segments, reach: Reach, folders: &Folders) -> bool {
        if self.is_on_another_drive(path, folders) {
            return false;
        }
        // A match needs each of the glob's names somewhere in the path, which rules out most globs at once.
        let is_missing = |wanted: &Segment| !path.list.iter().any(|touched| reach.admits(wanted, touched));
        let last_name = self.segments.iter().rfind(|segment| **segment != Segment::Deep);
        if path.is_absolute && !reach.above && last_name.is_some_and(is_missing) {
            return false;
        }
        let home = if self.in_home { folders.home_segments.list.as_slice() } else { &[] };
        let home = home.get(..MOST_NAMES - 1).unwrap_or(home);
        let end = home.len() + self.segments.len();
        let segment = |at: usize| home.get(at).or_else(|| self.segments.get(at - home.len()));
        let past_deep = |mut places: u128| {
            for at in 0..end {
                places |= u128::from(places >> at & 1 == 1 && segment(at) == Some(&Segment::Deep)) << (at + 1);
            }
            places
        };
        let floats = segment(0) == Some(&Segment::Deep);
        // A relative path may start in any folder on the way to the glob's last plain name.
        let plain_names = (0..end).take_while(|at| matches!(segment(*at), Some(Segment::Name(_)))).count();
        let has_a_last_name = (plain_names..end).any(|at| segment(at).is_some_and(says_something));
        let starts = if path.is_absolute { 1 } else { (plain_names + usize::from(has_a_last_name)).max(1) };
        let mut places = past_deep((1 << starts) - 1);
        for touched in &path.list {
            if reach.inside && places >> end & 1 == 1 {
                return true;
            }
            let (mut next, mut left) = (0, places);
            while left != 0 {
                let at = left.trailing_zeros() as usize;
                left &= left - 1;
                match (segment(at), touched) {
                    (_, Segment::Deep) => next |= (u128::MAX >> (127 - end)) >> at << at,
                    (Some(Segment::Deep), _) => next |= 1 << at,
                    (Some(wanted), _) if reach.admits(wanted, touched) => next |= 1 << (at + 1),
                    _ => {}
                }
            }
            if next == 0 {
                return false;
            }
            places = if next == 1 && floats { 0b11 } else { past_deep(next) };
        }
        // Every folder holds a glob that floats, so the path must have matched one of its names.
        let entered = if floats { places >> 2 } else { places };
        places >> end & 1 == 1 || reach.above && entered != 0 && (path.is_absolute || !path.list.is_empty())
    }
}

fn says_something(segment: &Segment) -> bool {
    !matches!(segment, Segment::Deep) && *segment != Segment::Wild("*".into())
}

/// A class such as `[a-z]` becomes `?`, which can only add doubtful matches.
fn without_classes(glob: &str) -> String {
    let (mut plain, mut rest) = (String::new(), glob);
    while let Some((before, after)) = rest.split_once('[') {
        let Some(close) = after.char_indices().skip(1).find(|(_, c)| *c == ']') else { break };
        plain.extend([before, "?"]);
        rest = after.get(close.0 + 1..).unwrap_or_default();
    }
    plain + rest
}

/// Each way to choose within the braces. `None` if there are too many.
pub(crate) fn alternatives(glob: &str) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![glob.to_owned()]);
    while let Some(glob) = pending.pop() {
        let innermost = glob.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
        match innermost {
            Some(((before, choices), after)) => {
                pending.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
            }
            None => done.push(glob),
        }
        if done.len() + pending.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}
