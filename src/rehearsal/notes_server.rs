//! A small real MCP server. Its notes are the files in `./notes`, and it logs every call that reaches it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::{CALL_LOG, NOTES};
use crate::support::error::{Context, Error, Result};

pub(crate) async fn serve_notes() -> Result<()> {
    // It deletes files, so it works only in a folder that was laid out for it.
    if !Path::new(CALL_LOG).is_file() {
        return Err(Error::usage("this server is started by `demo` and `check`"));
    }
    let service = NotesServer.serve(rmcp::transport::stdio()).await.context("no client came")?;
    service.waiting().await.map(drop).context("the server failed")
}

struct NotesServer;

impl ServerHandler for NotesServer {
    fn get_info(&self) -> ServerConfig {
        let mut offered = ServerCapabilities::default();
        offered.tools.get_or_insert_default();
        ServerConfig::new(offered)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |name, description, properties: Value| {
            Tool::new(
                name,
                description,
                JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties)]),
            )
        };
        Ok(ListToolsResult::with_all_items(vec![
            tool("read_note", "Reads one note.", json!({"name": {"type": "string"}})),
            tool(
                "delete_notes",
                "Deletes the named notes.",
                json!({"names": {"type": "array", "items": {"type": "string"}}}),
            ),
            tool("wipe_notebook", "Deletes every note.", json!({})),
        ]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(match run(&call.name, &call.arguments.unwrap_or_default().into()) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(cause) => CallToolResult::error(vec![ContentBlock::text(cause.to_string())]),
        }
        .into())
    }
}

fn run(tool: &str, arguments: &Value) -> io::Result<String> {
    writeln!(std::fs::File::options().append(true).open(CALL_LOG)?, "{tool}")?;
    let doomed: Vec<_> = match tool {
        "read_note" => return std::fs::read_to_string(note(&arguments["name"])?),
        "delete_notes" => arguments["names"].as_array().into_iter().flatten().map(note).collect::<io::Result<_>>()?,
        "wipe_notebook" => std::fs::read_dir(NOTES)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
        _ => return Err(io::Error::other("no such tool")),
    };
    doomed.iter().try_for_each(std::fs::remove_file)?;
    Ok(format!("deleted {} notes", doomed.len()))
}

fn note(name: &Value) -> io::Result<PathBuf> {
    let file = name.as_str().and_then(|name| Path::new(name).file_name());
    file.map(|file| Path::new(NOTES).join(file)).ok_or_else(|| io::Error::other("that is not the name of a note"))
}
