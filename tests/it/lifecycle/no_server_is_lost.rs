//! Whatever the servers are, each ends in the client or in its YAML, exactly once, and comes back.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const FILES: [(&str, &str); 5] = [
    (".mcp.json", "mcpServers"),
    (".vscode/mcp.json", "servers"),
    (".zed/settings.json", "context_servers"),
    ("../home/.gemini/settings.json", "mcpServers"),
    (DESKTOP, "mcpServers"),
];

/// `mark` is unique to the server, and is found again wherever it ends.
fn entry(shape: usize, mark: &str, word: &str) -> Value {
    let url = format!("https://a.test/{mark}");
    match shape {
        0 => json!({"command": "run", "args": [mark, word]}),
        1 => json!({"command": mark, "env": {"K": word}, "cwd": word}),
        2 => json!({"type": "http", "url": url, "headers": {"Authorization": format!("Bearer {word}"), word: "x"}}),
        3 => json!({"type": "sse", "url": url}),
        4 => json!({"command": mark, "disabled": true}),
        5 => json!({"command": mark, "args": word}),
        _ => json!(mark),
    }
}

fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(Config { cases: cases(), rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_server_is_lost(
        servers in prop::collection::vec((0..FILES.len(), "[aA_. é\n-]{0,3}", 0..7_usize, "[a${}:# \"'\n-]{0,6}"), 1..16),
        one_config: bool,
    ) {
        let scratch = Scratch::new();
        let mut files = FILES.map(|_| serde_json::Map::new());
        for (index, (file, name, shape, word)) in servers.iter().enumerate() {
            files[*file].insert(name.clone(), entry(*shape, &format!("mark{index}x"), word));
        }
        let originals = FILES.iter().zip(&files).map(|((path, key), servers)| {
            scratch.write(path, format!("{:#}", json!({*key: servers})));
            scratch.read(path)
        });
        let originals: Vec<_> = originals.collect();
        let flags: &[&str] = if one_config { &["--all", "--config", "all.yaml"] } else { &["--all"] };
        setup(&scratch, flags).exits(0);

        for (((path, key), before), original) in FILES.iter().zip(&files).zip(&originals) {
            let after = &parse(&scratch, path)[key];
            let served = after.get("reeflex-mcp").map(|entry| upstreams(&scratch, config_of(entry))).unwrap_or_default();
            let served = served.as_object().into_iter().flatten().map(|(_, upstream)| upstream.to_string()).collect::<String>();
            for mark in (0..servers.len()).map(|index| format!("mark{index}x")) {
                let stays = before.iter().any(|(name, entry)| entry.to_string().contains(&mark) && after.get(name) == Some(entry));
                let places = served.matches(&mark).count() + usize::from(stays);
                let was_here = original.contains(&mark);
                prop_assert!(places == usize::from(was_here) || one_config && !was_here, "{mark} in {path}");
            }
        }
        let first = snapshot(&scratch);
        setup(&scratch, flags).exits(0);
        prop_assert_eq!(snapshot(&scratch), first);
        scratch.run(&["restore"]);
        prop_assert_eq!(FILES.map(|(path, _)| scratch.read(path)).to_vec(), originals);
    }
}
