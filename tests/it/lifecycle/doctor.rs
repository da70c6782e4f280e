//! `doctor`'s findings, and whether its fixes work when pasted.

use super::*;

#[test]
fn each_suggested_import_can_be_pasted() {
    let scratch = Scratch::new();
    let servers = json!({"it's $(odd)": node("1"), "-x": node("2"), "off": {"command": "run", "disabled": true}});
    write_servers(&scratch, ".cursor/mcp.json", servers);
    scratch.run(&["doctor"]).exits(1).says("[foreign_server]").says("[gateway_missing]");
    let findings = scratch.run(&["doctor", "--json"]).exits(1).json()["findings"].as_array().unwrap().clone();
    let kinds: Vec<_> = findings.iter().map(|finding| finding["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["foreign_server", "foreign_server", "gateway_missing"]);

    for finding in &findings[..2] {
        let words = shlex::split(finding["fix"].as_str().unwrap()).unwrap();
        assert_eq!(words[..2], ["reeflex-mcp", "import"]);
        let rest = words[2..].iter().map(String::as_str);
        scratch
            .run(&["import", "--no-reload", "--core-url", "local"].into_iter().chain(rest).collect::<Vec<_>>())
            .exits(0);
    }
    scratch.run(&["doctor"]).exits(0).says("no drift");
    scratch.run(&["doctor", "--path", "typo.json"]).says("there is no file").says("in 0 client config(s)");
}

#[test]
fn warns_when_the_entry_overrides_the_yaml() {
    let scratch = Scratch::new();
    scratch.write("reeflex-mcp.yaml", "mode: enforce\ncore: local\n");
    let env = json!({"REEFLEX_MODE": "observe", "REEFLEX_CORE_URL": "https://core.test"});
    let wrapped = json!({"command": "reeflex-mcp", "args": ["wrap", "--", "run"]});
    write_servers(
        &scratch,
        ".mcp.json",
        json!({"reeflex-mcp": {"command": "reeflex-mcp", "env": env}, "wrapped": wrapped}),
    );
    scratch.run(&["doctor"]).exits(0).says("REEFLEX_MODE=observe in the gateway's entry overrides `mode: enforce`");
    scratch.run(&["holds", "list"]).exits(0).says("a REEFLEX_CORE_URL of its own");
}
