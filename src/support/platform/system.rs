//! An operating system as a value: how it compares names, and how its users write a command.

use std::borrow::Cow;
use std::ffi::OsStr;

/// PowerShell takes each of these for `'`.
const SINGLE_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
/// What cmd or PowerShell still acts on between double quotes.
const LIVE_IN_DOUBLE_QUOTES: [char; 8] = ['"', '$', '`', '%', '!', '\u{201c}', '\u{201d}', '\u{201e}'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum System {
    /// Any other Unix counts as Linux.
    Linux,
    MacOs,
    Windows,
}

impl System {
    /// The one that this program was built for.
    pub(crate) const THIS: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Whether its usual file system takes names in any letter case for the same.
    pub(crate) fn ignores_case(self) -> bool {
        self != Self::Linux
    }

    /// Whether it can open a browser with no X or Wayland display.
    pub(crate) fn has_own_desktop(self) -> bool {
        self != Self::Linux
    }

    /// Whether a watcher is told of each write to a file that stays open, as a database does.
    pub(crate) fn reports_every_write(self) -> bool {
        self == Self::Linux
    }

    /// Whether a folder can be moved while a file in it is open.
    pub(crate) fn can_move_folders_in_use(self) -> bool {
        self != Self::Windows
    }

    /// The variable in which programs look for the home folder.
    pub(crate) fn home_variable(self) -> &'static str {
        if self == Self::Windows { "USERPROFILE" } else { "HOME" }
    }

    pub(crate) fn is_same_variable(self, one: impl AsRef<OsStr>, other: impl AsRef<OsStr>) -> bool {
        let (one, other) = (one.as_ref(), other.as_ref());
        one == other || self == Self::Windows && one.eq_ignore_ascii_case(other)
    }

    /// The words of a command that was written on one line. `None` if a quote is left open.
    pub(crate) fn split_command(self, line: &str) -> Option<Vec<String>> {
        match self {
            // Only double quotes are special there, so the rest is escaped for `shlex`.
            Self::Windows => {
                let escaped = line.split('"').enumerate().map(|(index, part)| match index % 2 {
                    0 => part.replace('\\', r"\\").replace('\'', r"\'").replace('#', r"\#"),
                    _ => part.replace('\\', r"\\"),
                });
                shlex::split(&Vec::from_iter(escaped).join("\""))
            }
            _ => shlex::split(line),
        }
    }

    /// `word` as it must be typed in a POSIX shell, or on Windows in PowerShell. It suits cmd too wherever it can.
    pub(crate) fn quote(self, word: &str) -> String {
        let is_plain = |each: char| each.is_alphanumeric() || r"\/:._-".contains(each);
        match self {
            Self::Linux | Self::MacOs => shlex::try_quote(word).map(Cow::into_owned).unwrap_or_default(),
            Self::Windows if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
            Self::Windows if !word.contains(LIVE_IN_DOUBLE_QUOTES) && !word.ends_with('\\') => format!("\"{word}\""),
            Self::Windows => {
                let doubled = |each| std::iter::repeat_n(each, if SINGLE_QUOTES.contains(&each) { 2 } else { 1 });
                format!("'{}'", String::from_iter(word.chars().flat_map(doubled)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::System::{Linux, Windows};

    #[test]
    fn a_windows_command_keeps_its_backslashes_and_apostrophes() {
        let words = Windows.split_command(r#""C:\Program Files\node.exe" C:\O'Brien\a.js #1 "\\nas\my share\""#);
        assert_eq!(words.unwrap(), [r"C:\Program Files\node.exe", r"C:\O'Brien\a.js", "#1", r"\\nas\my share\"]);
        assert_eq!(Windows.split_command(r#"node "a"#), None);
        assert_eq!(Linux.split_command(r"node a\ b 'c d'").unwrap(), ["node", "a b", "c d"]);
    }

    #[test]
    fn a_suggested_word_stays_text_in_powershell() {
        for (word, typed) in [
            (r"C:\Users\zoë\a.yaml", r"C:\Users\zoë\a.yaml"),
            (r"C:\R&D notes\a.yaml", r#""C:\R&D notes\a.yaml""#),
            ("$(calc)'\u{2019}", "'$(calc)''\u{2019}\u{2019}'"),
            ("", r#""""#),
        ] {
            assert_eq!(Windows.quote(word), typed);
        }
    }
}
