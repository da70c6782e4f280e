//! `${VAR}` and `${VAR:-default}` in an upstream's command, env, cwd and url, and in the names of a run.

use crate::support::error::{Error, Result};
use crate::support::platform;
use crate::support::text::is_variable_name;

/// What a name stands for.
pub(crate) enum Binding {
    Value(String),
    Unset,
    /// Somebody else expands it, so the reference stays as written.
    Keep,
}

pub(crate) fn from_process(name: &str) -> Binding {
    let value = if name == "PWD" { working_directory() } else { std::env::var(name).ok() };
    value.map_or(Binding::Unset, Binding::Value)
}

/// Only a shell keeps `PWD` true. A client that starts us in another folder passes on its own, or none.
fn working_directory() -> Option<String> {
    let real = std::env::current_dir().ok()?;
    let is_true = |named: &String| {
        let named = std::path::Path::new(named);
        named.is_absolute() && platform::canonical(named).is_ok_and(|named| named == real)
    };
    std::env::var("PWD").ok().filter(is_true).or_else(|| real.into_os_string().into_string().ok())
}

/// Expands every reference once. `$${` is a literal `${`, and any other `$` is itself.
pub(crate) fn expand(template: &str, lookup: impl Fn(&str) -> Binding) -> Result<String> {
    let mut expanded = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(literal) = before.strip_suffix('$') {
            expanded.extend([literal, "${"]);
            rest = after;
            continue;
        }
        let (reference, tail) = after.split_once('}').ok_or_else(|| malformed("`${` has no closing `}`"))?;
        let (name, default) =
            reference.split_once(":-").map_or((reference, None), |(name, default)| (name, Some(default)));
        if !is_variable_name(name) {
            return Err(malformed(format!("`${{{name}}}` does not name a variable")));
        }
        if default.is_some_and(|default| default.contains("${")) {
            return Err(malformed(format!("the default of `{name}` holds another reference, and they do not nest")));
        }
        expanded.push_str(before);
        match (lookup(name), default) {
            (Binding::Keep, _) => expanded.extend(["${", reference, "}"]),
            (Binding::Value(value), Some(default)) if value.is_empty() => expanded.push_str(default),
            (Binding::Value(value), _) => expanded.push_str(&value),
            (Binding::Unset, Some(default)) => expanded.push_str(default),
            (Binding::Unset, None) => {
                return Err(Error::new(format!("the variable {name} is not set"))
                    .with_hint(format!("set {name} in the gateway's environment, or write ${{{name}:-default}}")));
            }
        }
        rest = tail;
    }
    expanded.push_str(rest);
    Ok(expanded)
}

/// Checks that the references in `template` are well formed, whether or not their variables are set.
pub(super) fn check_references(template: &str) -> Result<()> {
    expand(template, |_| Binding::Keep).map(drop)
}

/// Whether `value` is one whole reference, which whoever set it must have meant to be expanded.
pub(crate) fn is_unexpanded(value: &str) -> bool {
    let inside = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    inside.is_some_and(|name| is_variable_name(name.trim_start_matches("env:")))
}

fn malformed(problem: impl Into<String>) -> Error {
    Error::new(problem).with_hint("write ${NAME} or ${NAME:-default}, and $${ for a literal ${")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn expanded(template: &str) -> Result<String, String> {
        let lookup = |name: &str| match name {
            "SET" => Binding::Value("${UNSET}".into()),
            "EMPTY" => Binding::Value(String::new()),
            "OWN" => Binding::Keep,
            _ => Binding::Unset,
        };
        expand(template, lookup).map_err(|error| error.to_string())
    }

    #[test]
    fn expands_each_form_once() {
        for (template, expected) in [
            ("a${SET}b", "a${UNSET}b"),
            ("${UNSET:-x:-y}/${EMPTY:-z}/${EMPTY}", "x:-y/z/"),
            ("$${SET} $5 $SET $$", "${SET} $5 $SET $$"),
            ("${OWN:-x}", "${OWN:-x}"),
        ] {
            assert_eq!(expanded(template).unwrap(), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        /// Loading checks a template without values, and only an unset variable may fail it later.
        #[test]
        fn a_template_that_loads_expands_and_values_stay_text(template in r"(\$|\$\{|\}|:-|\$\{A\}|[A1_é{ ]|\PC){0,12}") {
            let with = |value: &str| expand(&template, |_| Binding::Value(value.into())).ok();
            let loads = expand(&template, |_| Binding::Keep).is_ok();
            prop_assert_eq!(with("\0").is_some(), loads);
            prop_assert_eq!(with("${B}$"), with("\0").map(|text| text.replace('\0', "${B}$")));
        }
    }

    #[test]
    fn names_what_is_wrong() {
        for (template, expected) in
            [("${UNSET}", "UNSET is not set"), ("${SET", "closing"), ("${}", "does not name"), ("${A:-${B}}", "nest")]
        {
            assert!(expanded(template).unwrap_err().contains(expected), "{template}");
        }
    }
}
