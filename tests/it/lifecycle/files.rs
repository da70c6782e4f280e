//! What happens to the files themselves: bytes, permissions, links, and files that are wrong.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(path: &Path, mode: u32) {
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

#[test]
fn unrelated_bytes_stay() {
    let scratch = Scratch::new();
    let start = "\u{feff}{\r\n\t\"n\" :1.50e0, \"s\": \"\\u00e9\",\r\n\t\"servers\": {\r\n\t\t// why\r\n";
    let end = "\r\n\t}\r\n}  ";
    scratch.write(".vscode/mcp.json", format!("{start}\t\t\"a\": {{\"command\": \"run\"}}{end}"));
    setup(&scratch, &["--client", "vscode"]).exits(0);
    let after = scratch.read(".vscode/mcp.json");
    let entry = after.strip_prefix(start).unwrap().strip_suffix(end).unwrap();
    assert!(entry.starts_with("\t\t\"reeflex-mcp\": {\r\n\t\t\t\"type\"") && !entry.replace("\r\n", "").contains('\n'));
}

#[test]
fn comments_beside_a_moved_server_stay() {
    let scratch = Scratch::new();
    let servers = "\n  /* one */ \"a\": {\"command\": \"a\"}, // two\n  \"b\": {\"command\": \"b\"} // three\n";
    scratch.write(".vscode/mcp.json", format!("{{\"servers\": {{{servers}}}}}"));
    scratch.write(".codex/config.toml", "# one\r\n[mcp_servers.a] # two\r\ncommand = 'a' # three\r\n");
    setup(&scratch, &["--all"]).exits(0);
    for (file, map) in [(".vscode/mcp.json", "servers"), (".codex/config.toml", "mcp_servers")] {
        let text = scratch.read(file);
        assert!([" one", " two", " three"].iter().all(|comment| text.contains(comment)), "{text}");
        assert_eq!(keys(&parse(&scratch, file)[map]), ["reeflex-mcp"]);
    }
}

#[test]
fn a_config_that_is_json_stays_json() {
    let scratch = Scratch::new();
    scratch.write("reeflex-mcp.yaml", r#"{"mode": "enforce", "upstreams": []}"#);
    write_servers(&scratch, ".mcp.json", json!({"a": node("a"), "b": node("b")}));
    setup(&scratch, &[]).exits(0);
    let config: Value = serde_json::from_str(&scratch.read("reeflex-mcp.yaml")).unwrap();
    assert_eq!((&config["upstreams"][1]["name"], &config["max_tool_name"]), (&json!("b"), &json!(46)));
}

#[test]
fn a_file_in_no_usual_place_is_told_by_its_name_or_contents() {
    let server = r#"{"a": {"command": "run"}}"#;
    for (name, text, client) in [
        ("claude_desktop_config.json", format!(r#"{{"mcpServers": {server}}}"#), "claude-desktop"),
        ("x.json", format!(r#"{{"mcpServers": {server}}}"#), "other"),
        ("x.json", format!(r#"{{"context_servers": {server}, "projects": {{}}}}"#), "zed"),
        ("x.json", format!(r#"{{"mcp": {{"servers": {server}}}}}"#), "vscode"),
        ("x.json", format!(r#"{{"mcpServers": {server}, "permissions": {{}}}}"#), "claude-settings"),
        (
            "x.json",
            r#"{"mcpServers": {"a": {"command": "run", "trust": true, "autoApprove": []}}}"#.into(),
            "gemini-cli",
        ),
        ("x.json", r#"{"mcpServers": {"a": {"serverUrl": "https://${env:HOST}/mcp"}}}"#.into(), "windsurf"),
        ("x.json", r#"{"mcpServers": {"a": {"command": "${env:PROGRAM}"}}}"#.into(), "cursor"),
        ("x.conf", "[mcp_servers.a]\ncommand = 'run'".into(), "codex-cli"),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, &text);
        let report = scratch.run(&["doctor", "--json", "--path", name]).exits(1);
        let finding = &serde_json::from_str::<Value>(&report.stdout).unwrap()["findings"][0];
        assert_eq!((&finding["client"], &finding["server"]), (&json!(client), &json!("a")), "{text}");
    }
}

#[test]
fn links_are_followed_and_nothing_becomes_more_readable() {
    for original_mode in [0o640, 0o400] {
        let scratch = Scratch::new();
        let text = write_servers(&scratch, "dotfiles/mcp.json", json!({"a": {"command": "run", "env": {"K": "hush"}}}));
        let (real, link) = (scratch.project.join("dotfiles/mcp.json"), scratch.project.join(".mcp.json"));
        set_mode(&real, original_mode);
        symlink("dotfiles/mcp.json", &link).unwrap();
        let config = scratch.write("reeflex-mcp.yaml", "mode: enforce\n");
        set_mode(&config, 0o644);

        setup(&scratch, &[]).exits(0);
        assert_eq!(keys(&parse(&scratch, &real)["mcpServers"]), ["reeflex-mcp"]);
        let backup = scratch.project.join(".mcp.json.reeflex-mcp-backup");
        assert_eq!([mode(&real), mode(&backup), mode(&config)], [original_mode, original_mode, 0o600]);
        assert_eq!(mode(scratch.project.join(".mcp.json.reeflex-mcp-undo")), 0o600);

        scratch.run(&["restore"]).exits(0);
        assert!(link.is_symlink());
        assert_eq!((scratch.read(&real), mode(&real)), (text, original_mode));
    }
}

#[test]
fn a_file_that_does_not_parse_is_reported_and_the_others_go_on() {
    for (bytes, cause) in [
        (&br#"{"mcpServers": {"a": {"command": "run"},}}"#[..], "line 1"),
        (br#"{"mcpServers": {"a": {"command": "run"}}, "mcpServers": {}}"#, "written twice"),
        (br#"{"mcpServers": ["a"]}"#, "must be a map"),
        (b"[]", "JSON object"),
        (b"\xff\xfe{\0}\0", "not UTF-8"),
    ] {
        let scratch = Scratch::new();
        let broken = scratch.write(DESKTOP, bytes);
        write_servers(&scratch, ".mcp.json", json!({"b": node("b")}));
        setup(&scratch, &[]).exits(1).says(cause);
        assert_eq!(std::fs::read(broken).unwrap(), bytes);
        assert_eq!(keys(&upstreams(&scratch, "reeflex-mcp.yaml")), ["b"]);
        scratch.run(&["doctor"]).exits(1).says("[invalid_config]");
    }
}

#[test]
fn a_name_that_is_written_twice_stays_twice() {
    let scratch = Scratch::new();
    scratch.write(
        ".mcp.json",
        r#"{"mcpServers": {"a": {"command": "one"}, "b": {"command": "b"}, "a": {"command": "two"}}}"#,
    );
    setup(&scratch, &[]).exits(0).says("two entries have this name");
    let text: String = scratch.read(".mcp.json").split_whitespace().collect();
    assert!(text.starts_with(r#"{"mcpServers":{"a":{"command":"one"},"a":{"command":"two"},"reeflex-mcp""#), "{text}");
}

#[test]
fn nothing_is_written_by_a_dry_run_an_empty_file_or_a_failure() {
    let scratch = Scratch::new();
    setup(&scratch, &[]).exits(0).says("nothing to import");
    scratch.write(DESKTOP, " \n");
    write_servers(&scratch, ".mcp.json", json!({"a": node("a")}));
    scratch.write("wrong.yaml", "mode: enforce\nupstream: []\n");
    let before = snapshot(&scratch);

    setup(&scratch, &["--dry-run"]).exits(0).says("import 'a'").says("reeflex-mcp.yaml");
    setup(&scratch, &["--client", "claude-desktop"]).exits(0);
    setup(&scratch, &["--config", "wrong.yaml"]).exits(1).says("unknown key");
    setup(&scratch, &["--config", "wrong.yaml/inside.yaml"]).exits(1);
    setup(&scratch, &["--core-url", "ftp://a.test"]).exits(1).says("--core-url");
    setup(&scratch, &["--environment", "prod"]).exits(2);
    assert_eq!(snapshot(&scratch), before);
}
