"""Comparing what a server answers directly with what it answers through the gateway."""

import json
import re
from collections.abc import Awaitable, Mapping
from typing import Any

from mcp import MCPError
from pydantic import BaseModel

GATEWAY_META = ("gateway_correlation_id", "decision_id", "reeflex")


def plain(model: BaseModel) -> Any:
    """A message as JSON, less what the gateway adds, and the times and random ids that the server writes."""
    value = model.model_dump(mode="json", by_alias=True, exclude_none=True)
    if meta := {key: each for key, each in value.pop("_meta", {}).items() if key not in GATEWAY_META}:
        value["_meta"] = meta
    return json.loads(re.sub(r"\d+:\d\d:\d\d|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "*", json.dumps(value)))


async def outcome(request: Awaitable[BaseModel]) -> Any:
    try:
        return plain(await request)
    except MCPError as error:
        shown = plain(error.error)
        if isinstance(data := shown.get("data"), dict) and data.pop("reeflex", None):
            shown["data"] = data or None
        return {"error": {key: value for key, value in shown.items() if value is not None}}


def assert_same(direct: Mapping[str, Any], governed: Mapping[str, Any]) -> None:
    different = [key for key in {**direct, **governed} if direct.get(key) != governed.get(key)]
    assert not different, "\n".join(
        f"{key}\n  direct:   {direct.get(key)}\n  governed: {governed.get(key)}" for key in different
    )
