"""A small issue tracker that no starter mapping knows. It stands for "your own server" in the guides."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("tracker", log_level="WARNING")


@server.tool()
def get_issue(id: int) -> str:
    """Shows one issue."""
    return f"Issue {id}: the export button does nothing"


@server.tool()
def close_issue(id: int) -> str:
    """Closes an issue, which can be opened again."""
    return f"Closed issue {id}"


@server.tool()
def delete_project(name: str, purge: bool = False) -> str:
    """Moves a project to the bin, or with `purge` destroys it."""
    return f"Deleted project {name}"


@server.tool()
def triage(id: int) -> str:
    """Gives an issue its labels."""
    return f"Labelled issue {id}"


server.run()
