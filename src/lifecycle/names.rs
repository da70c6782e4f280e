//! Upstream names that every client accepts inside a tool's name.

use crate::decision::canonical::sha256;

/// A longer name would leave the tool's own name no room.
const LONGEST_KEPT: usize = 32;
const SHORTENED: usize = 19;

/// `name` if it is fit for use, and otherwise one that depends on nothing but `name`.
pub(super) fn usable(name: &str) -> String {
    let mut clean = String::new();
    for each in name.chars() {
        match each {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '-' => clean.push(each),
            _ if clean.ends_with('_') => {}
            '_' => clean.push('_'),
            _ if clean.ends_with('-') => {}
            _ => clean.push('-'),
        }
    }
    let clean = clean.trim_matches(['-', '_']);
    let digest: String = sha256(&name).chars().take(4).collect();
    match clean.len() {
        0 => format!("server-{digest}"),
        1..=LONGEST_KEPT => clean.to_owned(),
        _ => format!("{}-{digest}", crate::support::text::clip(clean, SHORTENED).trim_end_matches(['-', '_'])),
    }
}

/// `first`, then `first-2`, `first-3` and so on.
pub(super) fn numbered(first: &str) -> impl Iterator<Item = String> {
    std::iter::once(first.to_owned()).chain((2..).map(move |number| format!("{first}-{number}")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn every_name_becomes_a_valid_one(name in prop_oneof!["(?s).{0,8}", "[a_. -]{0,50}"]) {
            let usable = super::usable(&name);
            prop_assert!(regex::Regex::new("^[A-Za-z0-9_-]{1,32}$").unwrap().is_match(&usable), "{usable}");
            prop_assert!(!usable.contains("__") && !usable.ends_with('_'));
        }
    }
}
