"""`stand_in.py PORT`: a core that allows everything and counts its decisions.

It also serves the stand-in upstream at /mcp, as the direct baseline over HTTP.
"""

import asyncio
import sys
from typing import cast

from upstream import Upstream
from wire import content_length

ALLOW = b'{"decision":"allow","reason":"stand-in","rule":"stand-in/allow","obligations":[],"decision_id":"%032x"}'
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
UPSTREAM = Upstream(1)


class Connection(asyncio.Protocol):
    decisions = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._pending = b""

    def data_received(self, data: bytes) -> None:
        self._pending += data
        head, complete, body = self._pending.partition(b"\r\n\r\n")
        head = head.lower()
        if not complete or len(body) < (content_length(head) or 0):
            return
        self._pending = b""
        reply = self._answer(head, body)
        self._transport.write(REPLY % (len(reply), reply))
        if b"connection: close" in head:
            self._transport.close()

    def _answer(self, head: bytes, body: bytes) -> bytes:
        if head.startswith(b"post /v1/decide"):
            Connection.decisions += 1
            return ALLOW % Connection.decisions
        if head.startswith(b"post /mcp"):
            return UPSTREAM.answer(body)
        if head.startswith(b"post /decisions"):
            return b"%d" % Connection.decisions
        return b'{"status":"ok","items":[],"count":0,"next_cursor":null}'


async def serve(port: int) -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", port, backlog=1024)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1])))
