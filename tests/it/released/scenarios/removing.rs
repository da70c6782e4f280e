//! `remove` came after release 0.2.0, and must work from the undo files that it wrote.

use std::path::Path;

use serde_json::{Map, json};

use super::stage::Stage;
use super::{FOLDER, stored};

#[tokio::test]
async fn a_server_goes_back_to_its_client_and_the_rest_can_still_be_restored() {
    let mut stage = Stage::new(env!("CARGO_BIN_EXE_reeflex-mcp").as_ref(), Map::new()).await;
    stored::put_back(&Path::new(FOLDER).join("0.2.0/undo"), &stage);
    for (server, client, file, own_text) in [
        ("tracker", "mcp-json", ".mcp.json", "Bearer tracker-token"),
        ("wiki", "vscode", ".vscode/mcp.json", r#""wiki""#),
        ("shop", "codex-cli", "../home/.codex/config.toml", "[mcp_servers.shop]"),
    ] {
        assert!(!stage.scratch.read(file).contains(own_text), "{file}");
        let removed = stage.play(&json!({"run": format!("remove {server} --client {client} --no-reload")})).await;
        assert_eq!(removed["exit"], 0);
        let text = stage.scratch.read(file);
        assert!(text.contains(own_text) && text.contains("reeflex-mcp"), "{text}");
        assert_eq!(stage.play(&json!({"run": format!("restore --client {client}")})).await["exit"], 0);
        let text = stage.scratch.read(file);
        assert!(text.matches(own_text).count() == 1 && !text.contains("reeflex-mcp"), "{text}");
    }
}
