"""A reactifact application served over MCP: over stdio, or over HTTP with `--http`."""

import sys

from pydantic import BaseModel
from reactifact import Context
from reactifact.mcp import create_mcp_server
from reactifact.tools import ToolOutput, tool

from serving import serve_http

context = Context()


class Note(BaseModel):
    text: str


@tool
async def create_note(name: str, text: str) -> str:
    """Keeps a note."""
    return f"kept {context.create(Note(text=text), id=name).id}"


@tool
async def get_note(name: str) -> ToolOutput:
    """Reads a note."""
    note = context.get(name)
    return ToolOutput(text=note.data.text) if note else ToolOutput(error=f"there is no note called «{name}»")


@tool(destructive=True)
async def wipe_notes() -> str:
    """Deletes every note."""
    for note in context.list_artifacts():
        context.delete(note.id)
    return "wiped"


server = create_mcp_server([create_note, get_note, wipe_notes], context=context, name="notes")
if "--http" in sys.argv:
    serve_http(server.streamable_http_app())
else:
    server.run()
