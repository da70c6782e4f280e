"""Reading what a tool call gave."""

import re

from mcp.types import CallToolResult, TextContent


def text_of(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


def allowed(result: CallToolResult) -> str:
    """The text of a call that core decided and that succeeded."""
    assert not result.is_error, text_of(result)
    assert (result.meta or {}).get("decision_id"), result
    return text_of(result)


def refused(result: CallToolResult, reason: str) -> str:
    """The text of the gateway's refusal, which must mention `reason`."""
    text = text_of(result)
    assert result.is_error, text
    assert text.startswith("reeflex-mcp: "), text
    assert reason in text, text
    return text


def held(result: CallToolResult) -> str:
    """The id of the hold that a call waits on."""
    text = refused(result, "held for approval")
    found = re.search(r"hold_id=([\w-]+)", text)
    assert found, text
    return found[1]
