"""An MCP server over stdio on the official Python SDK, which takes as long over a call as servers in use do."""

from mcp.server.mcpserver import MCPServer

from upstream import MARKER

server = MCPServer("stand-in", log_level="WARNING")


@server.tool(structured_output=False)
async def get_item(id: str, result: str = "", value: str = "") -> str:
    """Gives a short text."""
    return MARKER


if __name__ == "__main__":
    server.run()
