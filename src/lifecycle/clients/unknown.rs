//! A file with `mcpServers` that resembles no client's. It is read in the manner of Claude Code's `.mcp.json`.

use super::claude_code::read_switches;
use super::client::Client;
use super::variables::BRACED;
use crate::lifecycle::edit::Syntax;

pub(super) static CLIENT: Client =
    Client { id: "other", syntax: Syntax::JsonWithComments, variables: Some(&BRACED), read_switches, ..Client::USUAL };
