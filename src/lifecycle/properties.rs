//! Seeded fuzzing of the text editors. `PROPTEST_CASES` makes a run longer.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::document::{Document, Syntax};
use super::references::literal;
use super::yaml_text::{self, Item};
use crate::config::variables::{Binding, expand};

fn one_of(choices: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    prop::sample::select(choices)
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        r#"[a-z$#/*{}\[\],:"'\\ \n\r\t-]{0,8}"#,
        prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter)
    ]
}

fn line_endings() -> impl Strategy<Value = fn(String) -> String> {
    prop::sample::select(vec![(|text| text) as fn(String) -> String, |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    }])
}

/// Servers `s0`, `s1`... with space and comments at every joint outside them.
fn jsonc() -> impl Strategy<Value = (String, Syntax)> {
    let gap = || one_of(&["", " ", "\n", "\n    ", "\n\t", " /* keep, } */ ", " // keep, \"x\"\n  ", "\n\n"]);
    (prop::collection::vec((gap(), text(), gap()), 1..5), any::<bool>(), gap(), gap()).prop_map(
        |(servers, comma, end, outer)| {
            let member = |(index, (before, word, after)): (usize, &(&str, String, &str))| {
                format!("{before}\"s{index}\": {}{after}", json!({"command": word}))
            };
            let members = servers.iter().enumerate().map(member).collect::<Vec<_>>().join(",");
            (
                format!(
                    "{outer}{{\"n\": 1.50,{outer}\"servers\": {{{members}{}{end}}}}}{outer}",
                    if comma { "," } else { "" }
                ),
                Syntax::Jsonc,
            )
        },
    )
}

fn toml() -> impl Strategy<Value = (String, Syntax)> {
    let shapes = one_of(&[
        "[servers.N]\ncommand = 'a'\n",
        "  [servers.\"N\"] # keep\n  command = \"\"\"\n[x]\n\"\"\"\n\n# keep\n[servers.N.env]\nA = '1'\n",
        "[servers.N.env]\nA = '1'\n[other.N]\nb = 1 # keep\n[servers.N]\nargs = [\n 'a',\n]\n",
        "\n[servers.N]\nenv.A = '1'\nenv.B = '2' # keep\n[[servers.N.more]]\nc = 1\n",
        "[servers.N.env]\nA = '1'\n",
    ]);
    let starts = one_of(&[
        "",
        "servers.s9.command = 'a'\nservers.s9.env.A = 'b'\n",
        "[servers] # keep\ns9 = { command = 'a' }\n",
    ]);
    let headed = (starts, prop::collection::vec(shapes, 1..5), any::<bool>()).prop_map(|(start, shapes, ends_line)| {
        let tables = shapes.iter().enumerate().map(|(index, shape)| shape.replace('N', &format!("s{index}")));
        let text = start.to_owned() + &tables.collect::<String>();
        if ends_line { text } else { text.trim_end().to_owned() }
    });
    let inline = Just("servers = { s0 = { command = 'a' }, \"s1\" = { env = { A = '}' } } } # keep\n".to_owned());
    prop_oneof![9 => headed, 1 => inline].prop_map(|text| (text, Syntax::Toml))
}

fn yaml() -> impl Strategy<Value = String> {
    let upstreams = one_of(&[
        "",
        "upstreams:\n",
        "upstreams: [] # keep\n",
        "upstreams: ~\n",
        "upstreams:\n- name: a\n  command: [x]\n",
        "\"upstreams\": # keep\n\n    -   name: a\n# keep\n        url: b\n    # keep\n",
        "upstreams:\n  -\n    name: &a a\n    cwd: |\n      text\n      # keep\n",
        "upstreams: [{name: a, command: [x]}]\n",
        "upstreams: [\n  {name: a}, # keep ]\n]\n",
    ]);
    let before = one_of(&["", "---\n", "# keep\nmode: enforce\n"]);
    let after = one_of(&["", "\n# keep\nclients:\n- token_env: A\n", "service: {allowed_hosts: [a]}", "...\n"]);
    let texts = (before, upstreams, after).prop_map(|(before, upstreams, after)| [before, upstreams, after].concat());
    texts.prop_filter("a document cannot start with its end", |text| !text.starts_with("..."))
}

fn keeps_comments_and_line_endings(before: &str, after: &str) -> bool {
    let is_windows = |text: &str| text.matches('\n').count() == text.matches("\r\n").count();
    before.matches(" keep").count() == after.matches(" keep").count()
        && before.starts_with('\u{feff}') == after.starts_with('\u{feff}')
        && (!before.contains("\r\n") || is_windows(after))
}

fn replace_servers(document: &mut Document, doomed: u16, word: &str) -> crate::support::error::Result<()> {
    let names: Vec<_> = (0..10).filter(|bit| doomed >> bit & 1 == 1).map(|index| format!("s{index}")).collect();
    document.set(&["servers", "gateway"], &json!({"command": word, "args": [word]}))?;
    document.remove(&["servers"], &names.iter().map(String::as_str).collect::<Vec<_>>())?;
    for name in ["gateway", "s0", "s9"] {
        if document.get(&["servers", name]).is_some() {
            document.set(&["servers", name, "env", "ADDED"], &word.into())?;
            document.push(&["servers", name, "args"], word)?;
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded_properties())]

    /// An edit that succeeds has already been read back, so success is the main claim.
    #[test]
    fn every_layout_can_be_edited_and_put_back(
        (text, syntax) in prop_oneof![jsonc(), toml()], saved in line_endings(), doomed: u16, word in text()
    ) {
        let original = Document::parse(&saved(text), syntax).unwrap();
        let mut edited = original.clone();
        replace_servers(&mut edited, doomed, &word).unwrap();
        prop_assert!(keeps_comments_and_line_endings(&original.text(), &edited.text()), "{:?}", edited.text());
        for (name, server) in original.value()["servers"].as_object().unwrap() {
            if edited.get(&["servers", name]).is_none() {
                edited.copy_from(&original, &["servers", name]).unwrap();
                prop_assert_eq!(edited.get(&["servers", name]), Some(server));
            }
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_edited_soundly(
        (text, syntax) in prop_oneof![jsonc(), toml()], at: prop::sample::Index, noise in text(), doomed: u16
    ) {
        let (start, end) = text.split_at(text.floor_char_boundary(at.index(text.len())));
        if let Ok(mut document) = Document::parse(&[start, &noise, end].concat(), syntax) {
            let _ = replace_servers(&mut document, doomed, "word");
            let reread = Document::parse(&document.text(), syntax).unwrap();
            prop_assert_eq!(reread.value(), document.value());
        }
    }

    #[test]
    fn an_upstream_joins_any_yaml_with_its_text_intact(text in yaml(), saved in line_endings(), word in text()) {
        let (text, upstream) = (saved(text), json!({"name": word, "command": [word], "env": {format!("K{word}"): word}}));
        let edited = yaml_text::append_upstreams(&text, &[Item { comment: None, value: &upstream }]).unwrap();
        prop_assert!(keeps_comments_and_line_endings(&text, &edited), "{edited:?}");
        let read: Value = serde_yaml::from_str(edited.trim_start_matches('\u{feff}')).unwrap();
        prop_assert_eq!(read["upstreams"].as_array().unwrap().last(), Some(&upstream));
    }

    #[test]
    fn literal_text_stays_literal(text in "[$a{}:-]{0,12}") {
        prop_assert_eq!(expand(&literal(&text), |_| Binding::Unset).unwrap(), text);
    }

    #[test]
    fn every_name_becomes_a_valid_one(name in prop_oneof![text(), "[a_. -]{0,50}"]) {
        let usable = super::names::usable(&name);
        prop_assert!(regex::Regex::new("^[A-Za-z0-9_-]{1,32}$").unwrap().is_match(&usable), "{usable}");
        prop_assert!(!usable.contains("__") && !usable.ends_with('_'));
    }
}
