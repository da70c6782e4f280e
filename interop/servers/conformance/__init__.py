"""The server that the official conformance suite's scenarios describe, in both eras of MCP."""
