"""The load generator: MCP messages, and a closed loop that times them."""

import itertools
import json
import re
import selectors
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from wire import Connection, Http

LEGACY = "2025-11-25"
MODERN = "2026-07-28"
CLIENT = {"name": "benchmark", "version": "1"}
MODERN_META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
PATIENCE_SECONDS = 60
_ids = itertools.count(1)


@dataclass
class Work:
    """What to send, and the bytes that a good reply holds."""

    request: Callable[[], bytes]
    expected: bytes


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0

    def percentile(self, percent: int) -> float:
        return sorted(self.latencies)[len(self.latencies) * percent // 100]


def request(method: str, params: dict[str, Any]) -> Callable[[], bytes]:
    """Makes the same request again and again, each time with a new id."""
    return _with_new_ids(json.dumps({"method": method, "params": params}).encode())


def tool_call(name: str, *, value: bytes = b'""', result: str = "", modern: bool = False) -> Callable[[], bytes]:
    """As `request`. `value` is JSON, and is sent as it is; `result` names the file that the upstream answers with."""
    params = {"name": name, "arguments": {"id": "item-42", "result": result, "value": "VALUE"}}
    call = json.dumps({"method": "tools/call", "params": params | ({"_meta": MODERN_META} if modern else {})})
    return _with_new_ids(call.encode().replace(b'"VALUE"', value))


def _with_new_ids(message: bytes) -> Callable[[], bytes]:
    rest = message[1:]
    return lambda: b'{"jsonrpc":"2.0","id":%d,%s' % (next(_ids), rest)


def initialize(connection: Connection) -> None:
    hello = request("initialize", {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT})
    reply = connection.exchange(hello())
    if b'"serverInfo"' not in reply:
        raise ConnectionError(f"initialize failed: {reply[:300]!r}")
    initialized = b'{"jsonrpc":"2.0","method":"notifications/initialized"}'
    if not isinstance(connection, Http):
        connection.send(initialized)
        return
    connection.add_header("MCP-Protocol-Version", LEGACY)
    if session := re.search(rb"(?i)mcp-session-id: *(\S+)", connection.reply_head):
        connection.add_header("Mcp-Session-Id", session[1].decode())
    connection.exchange(initialized)


def drive(connections: Sequence[Connection], work: Work, seconds: float) -> Tally:
    """Keeps one request open on each connection for `seconds`, then waits for the last replies."""
    tally, sent = Tally(), {}
    started = time.perf_counter()

    def send(connection: Connection) -> None:
        body = work.request()
        sent[connection] = time.perf_counter()
        connection.send(body)

    with selectors.DefaultSelector() as selector:
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ, connection)
            send(connection)
        while sent:
            ready = selector.select(PATIENCE_SECONDS)
            if not ready:
                raise TimeoutError(f"{len(sent)} requests got no answer")
            for key, _ in ready:
                if (reply := key.data.read()) is None:
                    continue
                now = time.perf_counter()
                latency = now - sent.pop(key.data)
                if work.expected in reply:
                    tally.latencies.append(latency)
                else:
                    tally.errors += 1
                    failure = reply[:300]
                if now < started + seconds:
                    send(key.data)
                else:
                    selector.unregister(key.data)
    tally.seconds = time.perf_counter() - started
    if not tally.latencies:
        raise ConnectionError(f"every request failed: {failure!r}")
    return tally
