"""A running gateway, and a plain client on its stdin and stdout."""

import json
import subprocess
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any


@dataclass
class Answer:
    text: str
    is_error: bool
    meta: dict[str, Any]

    def allowed(self) -> str:
        assert not self.is_error, self.text
        return self.text

    def refused(self, reason: str) -> None:
        assert self.is_error, self.text
        assert self.text.startswith("reeflex-mcp: "), self.text
        assert reason in self.text, self.text

    def held(self) -> str:
        self.refused("held for approval")
        return str(self.meta["hold_id"])


class Gateway:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        assert process.stdin
        assert process.stdout
        self.process, self.log, self._input, self._output = process, log, process.stdin, process.stdout
        self._ids = count(1)
        client = {"name": "test", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def _send(self, **message: Any) -> None:
        self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\r\n")
        self._input.flush()

    def request(self, method: str, **params: Any) -> Any:
        asked = next(self._ids)
        self._send(id=asked, method=method, params=params)
        for line in self._output:
            message = json.loads(line)
            if message.get("id") == asked:
                assert "result" in message, f"{message}\n{self.log.read_text()}"
                return message["result"]
        raise AssertionError(f"the gateway has ended:\n{self.log.read_text()}")

    def call(self, tool: str, /, **arguments: Any) -> Answer:
        result = self.request("tools/call", name=tool, arguments=arguments)
        return Answer(result["content"][0]["text"], result.get("isError", False), result.get("_meta", {}))

    def close(self) -> None:
        self._input.close()
        assert self.process.wait() == 0, self.log.read_text()
