//! A path or a glob as a list of names, in the form that tells whether two of them could be the same file.
//!
//! Letter case and Unicode composition are dropped, since some file system ignores each.

use super::text::{folded, has_drive, is_absolute};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::classify) enum Segment {
    Name(Box<str>),
    /// A name with `*` or `?`.
    Wild(Box<str>),
    /// A name with wildcards that counts only against plain names, as `.e*` does against `.env`.
    Hint(Box<str>),
    /// `**`: any number of names.
    Deep,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(in crate::classify) struct Segments {
    pub list: Vec<Segment>,
    pub is_absolute: bool,
    /// Its letter. A path with none could be on any drive.
    pub drive: Option<char>,
}

impl Segments {
    /// `path` is normalised already.
    pub(in crate::classify) fn of(path: &str) -> Self {
        let folded = folded(path);
        let drive = folded.chars().next().filter(|_| has_drive(&folded));
        let rest = folded.get(if drive.is_some() { 2 } else { 0 }..).unwrap_or_default();
        let segment = |name: &str| match name {
            "**" => Segment::Deep,
            _ if name.contains(['*', '?']) => Segment::Wild(name.into()),
            _ => Segment::Name(name.into()),
        };
        let names = rest.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
        Self { list: names.map(segment).collect(), is_absolute: is_absolute(path), drive }
    }

    pub(in crate::classify) fn has_wildcards(&self) -> bool {
        self.list.iter().any(|segment| !matches!(segment, Segment::Name(_)))
    }

    pub(in crate::classify) fn starts_with(&self, folder: &Self) -> bool {
        self.is_absolute == folder.is_absolute && self.list.starts_with(&folder.list)
    }

    pub(in crate::classify) fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.list.iter().map(Segment::text)
    }

    /// With only the wildcards that point at something. `*.json` could be `secrets.json`, but nobody means that.
    pub(super) fn pointed(&self) -> Self {
        let points = |name: &str| name.starts_with('.') || name.find(['*', '?']).is_some_and(|at| at >= 3);
        let pointed = |segment: &Segment| match segment {
            Segment::Wild(name) if points(name) => Segment::Hint(name.clone()),
            _ => Segment::Name(segment.text().into()),
        };
        Self { list: self.list.iter().map(pointed).collect(), ..*self }
    }
}

impl Segment {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Name(text) | Self::Wild(text) | Self::Hint(text) => text,
            Self::Deep => "**",
        }
    }

    /// Whether some name fits both this segment of a glob and that of a path.
    pub(super) fn admits(&self, touched: &Self) -> bool {
        match (self, touched) {
            (Self::Name(ours), Self::Name(theirs)) => ours == theirs,
            (Self::Deep, _) | (_, Self::Deep) => true,
            (Self::Wild(ours) | Self::Hint(ours), Self::Name(theirs) | Self::Hint(theirs)) => fits(ours, theirs),
            (ours, Self::Wild(theirs) | Self::Hint(theirs)) => {
                // A shell's `*` skips hidden names. Computed text, `**`, does not.
                let skips_it =
                    ours.text().starts_with('.') && theirs.starts_with(['*', '?']) && !theirs.starts_with("**");
                !skips_it && wildcards_overlap(ours.text(), theirs)
            }
        }
    }
}

/// Whether `name`, taken as it is written, fits a glob of `*` and `?`.
pub(crate) fn fits(glob: &str, name: &str) -> bool {
    let (glob, name) = (glob.as_bytes(), name.as_bytes());
    let (mut in_glob, mut in_name, mut last_star) = (0, 0, None);
    while let Some(byte) = name.get(in_name) {
        match (glob.get(in_glob), last_star) {
            (Some(b'*'), _) => (in_glob, last_star) = (in_glob + 1, Some((in_glob + 1, in_name))),
            (Some(b'?'), _) => {
                let rest_of_character = name.iter().skip(in_name + 1).take_while(|byte| *byte & 0xc0 == 0x80).count();
                (in_glob, in_name) = (in_glob + 1, in_name + 1 + rest_of_character);
            }
            (Some(wanted), _) if wanted == byte => (in_glob, in_name) = (in_glob + 1, in_name + 1),
            (_, Some((after_star, taken))) => {
                (in_glob, in_name, last_star) = (after_star, taken + 1, Some((after_star, taken + 1)));
            }
            (_, None) => return false,
        }
    }
    glob.iter().skip(in_glob).all(|byte| *byte == b'*')
}

/// Whether some text fits both globs of `*` and `?`.
fn wildcards_overlap(one: &str, other: &str) -> bool {
    match (one.contains('*'), other.contains('*')) {
        // Each star can take all that lies between the other's ends, so only the ends must agree.
        (true, true) => {
            let agree = |(one, other): (char, char)| one == other || one == '?' || other == '?';
            let before_star = |pair: &(char, char)| pair.0 != '*' && pair.1 != '*';
            one.chars().zip(other.chars()).take_while(before_star).all(agree)
                && one.chars().rev().zip(other.chars().rev()).take_while(before_star).all(agree)
        }
        (true, false) if other.contains('?') => wildcards_overlap(one, &other.replace('?', "*")),
        (true, false) => fits(one, other),
        (false, true) => wildcards_overlap(other, one),
        (false, false) => {
            one.chars().count() == other.chars().count()
                && one.chars().zip(other.chars()).all(|(one, other)| one == other || one == '?' || other == '?')
        }
    }
}
