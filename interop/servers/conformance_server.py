"""Serves the conformance fixture: over stdio, or over HTTP with `--http`."""

import sys
import warnings

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import ListenHandler
from mcp.shared.exceptions import MCPDeprecationWarning

from conformance import library, tools
from serving import serve_http

# Logging and sampling are deprecated in 2026-07-28, but the earlier revisions need them.
warnings.simplefilter("ignore", MCPDeprecationWarning)


async def acknowledge(_context: tools.Context, _params: object) -> types.EmptyResult:
    return types.EmptyResult()


server = Server(
    "conformance-fixture",
    version="1.0.0",
    on_list_tools=tools.list_tools,
    on_call_tool=tools.call_tool,
    on_list_resources=library.list_resources,
    on_list_resource_templates=library.list_templates,
    on_read_resource=library.read_resource,
    on_subscribe_resource=acknowledge,
    on_unsubscribe_resource=acknowledge,
    on_subscriptions_listen=ListenHandler(tools.CHANGES),
    on_list_prompts=library.list_prompts,
    on_get_prompt=library.get_prompt,
    on_completion=library.complete,
)
server.add_request_handler("logging/setLevel", types.SetLevelRequestParams, acknowledge)


async def serve_stdio() -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


if "--http" in sys.argv:
    serve_http(server.streamable_http_app())
else:
    anyio.run(serve_stdio)
