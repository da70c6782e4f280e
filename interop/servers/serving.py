"""Serving a test upstream over HTTP."""

import socket
import sys

import uvicorn
from starlette.applications import Starlette


def serve_http(app: Starlette) -> None:
    """Listens on a free loopback port, and announces it as the gateway does."""
    # With the protocol named, asyncio turns Nagle's algorithm off on each connection.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])
