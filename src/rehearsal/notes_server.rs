//! A small real MCP server. Its notes are the files in `./notes`, and it logs every call that reaches it.
//!
//! It answers three methods itself, because rmcp's server half is slow to compile and nothing else needs it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{CALL_LOG, NOTES};
use crate::support::error::{Context, Error, Result};

pub(crate) fn serve_notes() -> Result<()> {
    // It deletes files, so it works only in a folder that was laid out for it.
    if !Path::new(CALL_LOG).is_file() {
        return Err(Error::usage("this server is started by `demo` and `check`"));
    }
    for message in serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<Value>() {
        let message = message.context("cannot read a message")?;
        let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) else { continue };
        let reply = match result_of(method, &message["params"]) {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
        };
        writeln!(io::stdout(), "{reply}").context("cannot answer")?;
    }
    Ok(())
}

fn result_of(method: &str, params: &Value) -> Option<Value> {
    let tool = |name, description, properties| {
        let schema = json!({"type": "object", "properties": properties});
        json!({"name": name, "description": description, "inputSchema": schema})
    };
    Some(match method {
        "initialize" => json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "notes", "version": "1"},
        }),
        "tools/list" => json!({"tools": [
            tool("read_note", "Reads one note.", json!({"name": {"type": "string"}})),
            tool("delete_notes", "Deletes the named notes.", json!({"names": {"type": "array", "items": {"type": "string"}}})),
            tool("wipe_notebook", "Deletes every note.", json!({})),
        ]}),
        "tools/call" => {
            let outcome = run(params["name"].as_str()?, &params["arguments"]);
            let is_error = outcome.is_err();
            let text = outcome.unwrap_or_else(|cause| cause.to_string());
            json!({"content": [{"type": "text", "text": text}], "isError": is_error})
        }
        _ => return None,
    })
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
