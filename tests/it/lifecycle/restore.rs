//! `restore`, after every order of edits.

use super::*;

const FILE: &str = ".mcp.json";

fn edit(scratch: &Scratch, change: impl FnOnce(&mut Value)) {
    let mut file = parse(scratch, FILE);
    change(&mut file);
    scratch.write(FILE, format!("{file:#}\n"));
}

fn set_up() -> (Scratch, String) {
    let scratch = Scratch::new();
    let original = write_servers(&scratch, FILE, json!({"a": node("a"), "b": node("b"), "old": {"type": "sse"}}));
    setup(&scratch, &[]).exits(0);
    (scratch, original)
}

#[test]
fn with_no_backup_it_fails() {
    let scratch = Scratch::new();
    write_servers(&scratch, FILE, json!({"a": node("a")}));
    scratch.run(&["restore"]).exits(1).says("no backup");
}

#[test]
fn an_edit_elsewhere_gives_the_original_bytes_with_that_edit() {
    let scratch = Scratch::new();
    let original = "# mine\nmodel = 'one'\n\n[a]\nb = 1\n\n[mcp_servers.x] # note\ncommand = 'run'\n\n[tui]\nc = 1\n";
    scratch.write(".codex/config.toml", original);
    setup(&scratch, &["--all"]).exits(0);
    scratch.write(".codex/config.toml", scratch.read(".codex/config.toml").replace("'one'", "'two' # new"));
    scratch.run(&["restore"]).exits(0).says("keeping the edits");
    assert_eq!(scratch.read(".codex/config.toml"), original.replace("'one'", "'two' # new"));
}

#[test]
fn added_removed_imported_and_replaced_servers_all_end_as_the_user_left_them() {
    let (scratch, original) = set_up();
    edit(&scratch, |file| file["mcpServers"]["later"] = json!({"command": "run", "env": {"K": "${K}"}}));
    import(&scratch, "later").exits(0);
    edit(&scratch, |file| {
        file["theme"] = "dark".into();
        file["mcpServers"]["b"] = node("new b");
        file["mcpServers"]["reeflex-mcp"]["env"]["REEFLEX_CORE_TOKEN"] = "precious".into();
        file["mcpServers"].as_object_mut().unwrap().remove("old");
    });
    scratch.run(&["restore"]).exits(0).says("reeflex-mcp-replaced");
    let servers = json!({"a": node("a"), "b": node("new b"), "later": {"command": "run", "env": {"K": "${K}"}}});
    assert_eq!(parse(&scratch, FILE), json!({"theme": "dark", "mcpServers": servers}));
    assert!(scratch.read(".mcp.json.reeflex-mcp-replaced").contains("precious"));
    assert_eq!(scratch.read(".mcp.json.reeflex-mcp-backup"), original);
}

#[test]
fn a_second_round_starts_from_the_file_as_it_then_is() {
    let (scratch, original) = set_up();
    scratch.write("reeflex-mcp.yaml", scratch.read("reeflex-mcp.yaml").replace("mode: observe", "mode: enforce"));
    scratch.run(&["restore"]).exits(0);
    let second =
        write_servers(&scratch, FILE, json!({"a": node("changed"), "b": {"command": "node", "disabled": true}}));
    scratch.run(&["restore"]).exits(0).says("already restored");

    setup(&scratch, &[]).exits(0);
    let served = upstreams(&scratch, "reeflex-mcp.yaml");
    assert_eq!((keys(&served), &served["a"]["command"][1]), (vec!["a"], &json!("changed")));
    assert_eq!(parse(&scratch, "reeflex-mcp.yaml")["mode"], "enforce");
    scratch.run(&["restore"]).exits(0);
    assert_eq!((scratch.read(FILE), scratch.read(".mcp.json.reeflex-mcp-backup")), (second, original));
}

#[test]
fn a_broken_file_is_left_and_a_deleted_one_comes_back() {
    let (scratch, original) = set_up();
    let path = scratch.write(FILE, "{ half");
    scratch.run(&["restore"]).exits(1).says("cp ");
    assert_eq!(scratch.read(FILE), "{ half");
    std::fs::remove_file(path).unwrap();
    scratch.run(&["restore"]).exits(0);
    assert_eq!(scratch.read(FILE), original);
}

#[test]
fn the_python_gateways_backup_is_enough() {
    let original = r#"{"mcpServers":{"a":{"command":"run"}}}"#;
    for extra in [None, Some("added")] {
        let scratch = Scratch::new();
        scratch.write(".mcp.json.reeflex-mcp-backup", original);
        write_servers(&scratch, FILE, json!({"reeflex-mcp": {"command": "reeflex-mcp"}}));
        extra.inspect(|name| edit(&scratch, |file| file["mcpServers"][name] = node("x")));
        scratch.run(&["restore"]).exits(0);
        match extra {
            None => assert_eq!(scratch.read(FILE), original),
            Some(name) => assert_eq!(keys(&parse(&scratch, FILE)["mcpServers"]), [name, "a"]),
        }
    }
}
