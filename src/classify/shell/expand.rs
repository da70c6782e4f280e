//! Expands words as the shell would, and follows the commands inside them.

use super::syntax::{Dialect, Piece, Word};
use super::value::Value;
use super::variables::{is_secret_variable, names_a_place};
use super::walker::{Machine, STEP, Walker};

/// Past this many, a word's braces count as a wildcard.
const MOST_CHOICES: usize = 64;

/// A piece with its value.
#[derive(Clone)]
enum Fragment {
    Whole(Value),
    /// The shell splits it into words.
    Split(Vec<Value>),
    Brace(char),
}

impl Walker<'_> {
    /// The arguments that one word becomes.
    pub(super) fn expand(&mut self, word: &Word) -> Vec<Value> {
        if let [Piece::Bare(text)] = word.as_slice() {
            return vec![bare(text)];
        }
        let fragments = Vec::from_iter(word.iter().map(|piece| self.fragment(piece)));
        let bytes = fragments.iter().map(Fragment::bytes).sum::<usize>();
        let choices = choices(fragments);
        if !self.can_spend(bytes * choices.len()) {
            return vec![Value::unknown()];
        }
        choices.iter().flat_map(|fragments| words_of(fragments)).collect()
    }

    /// A word that is not split, as the value of a variable is not.
    pub(super) fn expand_whole(&mut self, word: &Word) -> Value {
        let mut whole = Value::default();
        for piece in word {
            let fragment = self.fragment(piece);
            if !self.can_spend(fragment.bytes()) {
                return Value::unknown();
            }
            match fragment {
                Fragment::Whole(value) => whole.append(&value),
                Fragment::Split(values) => whole.append(&Value::joined(&values, " ")),
                Fragment::Brace(brace) => whole.text.push(brace),
            }
        }
        whole
    }

    fn fragment(&mut self, piece: &Piece) -> Fragment {
        let (values, is_quoted) = match piece {
            Piece::Bare(text) => return Fragment::Whole(bare(text)),
            Piece::Quoted(text) => return Fragment::Whole(Value::literal(text)),
            Piece::Brace(brace) => return Fragment::Brace(*brace),
            Piece::Variable { name, fallback, is_quoted } => {
                let fallback = fallback.as_ref().map(|word| self.expand_whole(word));
                let unset = || {
                    let likely = fallback.filter(|fallback| !fallback.text.is_empty()).unwrap_or(Value::unknown());
                    Value {
                        is_secret: is_secret_variable(name),
                        is_computed: true,
                        is_expanded: true,
                        may_be_option: !names_a_place(name),
                        ..likely
                    }
                };
                (vec![self.variable(name).unwrap_or_else(unset)], *is_quoted)
            }
            Piece::Output { script, is_quoted } => {
                let mut output = self.apart(|walker| walker.script(script, &[]));
                // `$(< file)` prints the file with no command.
                if output.is_empty() {
                    output.push(Value::unknown());
                }
                for value in &mut output {
                    (value.is_expanded, value.is_output) = (true, value.is_computed);
                    value.text.truncate(value.text.trim_end_matches('\n').len());
                }
                (output, *is_quoted)
            }
            Piece::Pipe(script) => {
                // It may be `>(…)`, which is given whatever the command writes.
                let output = self.apart(|walker| walker.script(script, &[Value::unknown()]));
                let name = format!("pipe{}", self.files.len());
                let pipe = Value::expanded(format!("/dev/fd/{name}"));
                self.files.insert(name, output);
                return Fragment::Whole(pipe);
            }
            Piece::Number(inside) => {
                let inside = self.expand_whole(inside);
                self.check_expression(&inside);
                return Fragment::Whole(Value::harmless_word());
            }
            Piece::Stem { name, ending } => {
                let whole =
                    self.variable(name).unwrap_or(Value { is_secret: is_secret_variable(name), ..Value::unknown() });
                let is_cut = |(_, own): &(&str, &str)| {
                    (own == ending || ending == "*") && !own.contains(['/', '*', '?']) && !whole.text.contains(' ')
                };
                let stem = whole.text.rsplit_once('.').filter(is_cut).map(|(stem, _)| whole.with_text(stem));
                (vec![stem.unwrap_or_else(|| Value::made_from([&whole]))], true)
            }
            Piece::Computed(inside) => {
                let inside = self.expand_whole(inside);
                self.check_expression(&inside);
                (vec![Value::made_from([&inside])], true)
            }
        };
        if !self.can_spend(values.iter().map(|value| value.text.len()).sum::<usize>() + STEP / 64) {
            return Fragment::Whole(Value::unknown());
        }
        match is_quoted {
            true => Fragment::Whole(Value::joined(&values, "\n")),
            false if self.state.variables.contains_key("IFS") => Fragment::Whole(Value::made_from(&values)),
            false => Fragment::Split(values),
        }
    }

    fn variable(&self, name: &str) -> Option<Value> {
        if let Some(value) = self.state.variables.get(name) {
            return Some(Value { is_expanded: true, ..Value::clone(value) });
        }
        let is_windows = self.dialect != Dialect::Bash;
        let text = match name {
            "HOME" | "USERPROFILE" => "~".into(),
            "PWD" | "CD" => self.state.working.first()?.clone().unwrap_or(".".into()),
            "TMPDIR" | "TMP" | "TEMP" => "/tmp".into(),
            "USER" | "LOGNAME" | "USERNAME" if self.state.place == Machine::Local => self.folders.user().into(),
            "XDG_CONFIG_HOME" => "~/.config".into(),
            "XDG_DATA_HOME" => "~/.local/share".into(),
            "XDG_CACHE_HOME" => "~/.cache".into(),
            "KUBECONFIG" => "~/.kube/config".into(),
            "APPDATA" if is_windows => "~/AppData/Roaming".into(),
            "LOCALAPPDATA" if is_windows => "~/AppData/Local".into(),
            "WINDIR" | "SYSTEMROOT" if is_windows => "C:/Windows".into(),
            "PROFILE" if is_windows => "~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1".into(),
            "$" | "!" | "?" | "#" | "RANDOM" | "UID" | "PPID" | "HOSTNAME" | "PORT" => {
                return Some(Value::harmless_word());
            }
            _ => return None,
        };
        Some(Value::expanded(text))
    }
}

impl Fragment {
    fn bytes(&self) -> usize {
        match self {
            Self::Whole(value) => value.text.len() + 1,
            // Each word takes more memory than its text.
            Self::Split(values) => {
                values.iter().map(|value| value.text.len() + 64 * value.text.split_whitespace().count()).sum()
            }
            Self::Brace(_) => 1,
        }
    }
}

/// Unquoted text, in which a class such as `[ab]` becomes `*`: the shell keeps it as it is if nothing matches.
fn bare(text: &str) -> Value {
    let class = text.split_once('[').and_then(|(before, rest)| Some((before, rest.rsplit_once(']')?.1)));
    let text = class.map_or(text.to_owned(), |(before, after)| format!("{before}*{after}"));
    Value {
        is_glob: text.contains(['*', '?']),
        may_be_option: text.starts_with(['*', '?']) && !text.starts_with("**/"),
        ..Value::literal(text)
    }
}

/// Each way to choose within a word's braces.
fn choices(fragments: Vec<Fragment>) -> Vec<Vec<Fragment>> {
    let (mut done, mut pending) = (Vec::new(), vec![fragments]);
    let mut rounds = 0;
    while let Some(mut fragments) = pending.pop() {
        let is_brace =
            |wanted: char| move |fragment: &Fragment| matches!(fragment, Fragment::Brace(brace) if *brace == wanted);
        let first_open = fragments.iter().position(is_brace('{')).unwrap_or(fragments.len());
        let close = fragments.iter().skip(first_open).position(is_brace('}')).map(|at| at + first_open);
        let open = close.and_then(|close| fragments.get(..close)?.iter().rposition(is_brace('{')));
        let Some((open, close)) = open.zip(close) else {
            done.push(fragments);
            continue;
        };
        rounds += 1;
        let after = fragments.split_off(close + 1);
        let group = fragments.split_off(open);
        let inside = group.get(1..group.len() - 1).unwrap_or_default();
        let alternatives = Vec::from_iter(inside.split(is_brace(',')));
        let with = |middle: &[Fragment]| [fragments.as_slice(), middle, after.as_slice()].concat();
        let is_range =
            matches!(inside, [Fragment::Whole(value)] if value.text.contains("..") && !value.text.contains('/'));
        if rounds > 4 * MOST_CHOICES || done.len() + pending.len() + alternatives.len() > MOST_CHOICES {
            done.push([fragments, vec![Fragment::Whole(Value::unknown())]].concat());
        } else if is_range {
            pending.push(with(&[Fragment::Whole(Value { is_glob: true, ..Value::harmless_word() })]));
        } else if alternatives.len() > 1 {
            pending.extend(alternatives.into_iter().rev().map(with));
        } else {
            let literal = |brace: &str| [Fragment::Whole(Value::literal(brace))];
            pending.push(with(&[&literal("{"), inside, &literal("}")].concat()));
        }
    }
    done
}

fn words_of(fragments: &[Fragment]) -> Vec<Value> {
    let (mut words, mut current) = (Vec::new(), None::<Value>);
    for fragment in fragments {
        match fragment {
            Fragment::Whole(value) => current.get_or_insert_default().append(value),
            Fragment::Brace(brace) => current.get_or_insert_default().text.push(*brace),
            Fragment::Split(values) => {
                for (index, value) in values.iter().enumerate() {
                    // The folder that a listing starts in may have a space in its name.
                    let is_one = value.is_glob && value.text.starts_with('/');
                    let parts = value.text.split(|c: char| !is_one && c.is_ascii_whitespace());
                    for (position, part) in parts.enumerate() {
                        if index + position > 0 {
                            words.extend(current.take());
                        }
                        if !part.is_empty() {
                            let word = current.get_or_insert_default();
                            word.append(&Value { may_be_option: value.may_be_option, ..value.with_text(part) });
                            word.may_be_option |= value.is_computed;
                        }
                    }
                }
            }
        }
    }
    words.extend(current);
    words
}
