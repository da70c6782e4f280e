//! Decides from a call's arguments whether a grant may cover it, and which of them such a grant must match.

use crate::classify::Class;
use crate::decision::CallKind;
use crate::support::masking::is_program_name;
use crate::wire::{JsonRef, JsonWriter};

/// With an argument whose name ends so, a grant on the tool would be a grant of anything, or of money.
const OPEN_ENDED: [&str; 6] = ["code", "statement", "statements", "expression", "function", "amount"];
/// Beside a command line, these change nothing that it does, or only the folder, which its parts have already.
const INCIDENTAL: [&str; 9] =
    ["timeout", "description", "explanation", "reason", "background", "cwd", "dir", "folder", "wait"];

/// `None` if no grant may cover the call. `arguments` is canonical, and `programs` names those that a mapping says are run.
pub(super) fn narrowed(kind: CallKind, class: &Class, arguments: JsonRef<'_>, programs: &[&str]) -> Option<CallKind> {
    let name_of = |key: JsonRef<'_>| key.as_text().unwrap_or_default().into_owned();
    if class.parts.len() == 1 {
        let is_open_ended =
            |name: String| is_program_name(&name) || OPEN_ENDED.iter().any(|end| name.to_lowercase().ends_with(end));
        return (programs.is_empty() && !arguments.members().map(|(key, _)| name_of(key)).any(is_open_ended))
            .then_some(kind);
    }
    let matters = |name: String| {
        !programs.contains(&name.as_str()) && !INCIDENTAL.iter().any(|word| name.to_lowercase().contains(word))
    };
    let mut others = JsonWriter::default();
    others.object(|out| {
        arguments
            .members()
            .filter(|(key, _)| matters(name_of(*key)))
            .for_each(|(key, value)| out.same_key(key).value(value))
    });
    Some(CallKind { other_arguments: Some(others.finish().sha256()), ..kind })
}
