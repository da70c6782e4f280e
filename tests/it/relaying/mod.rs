//! All of MCP that is not a verdict passes through unchanged.
