//! Seeded fuzzing of the text editors. `PROPTEST_CASES` makes a run longer.

use proptest::prelude::*;
use serde_json::json;

use super::checks::{edit_document, edit_yaml};
use super::syntax::Syntax;
use crate::lifecycle::check_edits;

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
    let inline = one_of(&[
        "servers = { s0 = { command = 'a' }, \"s1\" = { env = { A = '}' } } } # keep\n",
        "servers = { s0 = { env.A = 'a', args = [\n  'a', # inside\n  'b' # inside\n] }, s1.command = 'a' }\n",
        "servers = { # keep\n  s0 = { args = [ # inside\n] }, # keep\n  s1 = {} # keep\n}\n",
    ])
    .prop_map(str::to_owned);
    prop_oneof![4 => headed, 1 => inline].prop_map(|text| (text, Syntax::Toml))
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

proptest! {
    #![proptest_config(crate::seeded_properties())]

    /// `check_edits` accepts a refusal, but no sound layout should get one.
    #[test]
    fn every_layout_can_be_edited_and_put_back(
        (text, syntax) in prop_oneof![jsonc(), toml()], saved in line_endings(), doomed: u16, word in text()
    ) {
        let text = saved(text);
        let edited = edit_document(&text, syntax, doomed, &word).unwrap();
        prop_assert!(keeps_comments_and_line_endings(&text, &edited), "{edited:?}");
    }

    #[test]
    fn an_upstream_joins_any_yaml_with_its_text_intact(text in yaml(), saved in line_endings(), word in text()) {
        let text = saved(text);
        let edited = edit_yaml(&text, &word).unwrap();
        prop_assert!(keeps_comments_and_line_endings(&text, &edited), "{edited:?}");
    }

    #[test]
    fn a_damaged_file_is_refused_or_edited_soundly(
        text in prop_oneof![jsonc().prop_map(|file| file.0), toml().prop_map(|file| file.0), yaml()],
        at: prop::sample::Index,
        noise in text(),
    ) {
        let (start, end) = text.split_at(text.floor_char_boundary(at.index(text.len() + 1)));
        check_edits([start, &noise, end].concat().as_bytes());
    }
}
