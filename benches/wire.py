"""Connections that carry one request at a time, and find the end of a reply without parsing it."""

import os
import re
import socket
from abc import ABC, abstractmethod
from typing import IO

READ_SIZE = 1 << 16
_CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)")


def content_length(lower_case_head: bytes) -> int | None:
    found = _CONTENT_LENGTH.search(lower_case_head)
    return int(found[1]) if found else None


class Connection(ABC):
    def __init__(self) -> None:
        self._received = bytearray()

    @abstractmethod
    def fileno(self) -> int: ...

    @abstractmethod
    def send(self, body: bytes) -> None: ...

    @abstractmethod
    def _take_reply(self) -> bytearray | None: ...

    def read(self) -> bytearray | None:
        """Reads once, and gives the reply if it is now whole."""
        data = os.read(self.fileno(), READ_SIZE)
        if not data:
            raise ConnectionError("the other side closed the connection")
        self._received += data
        reply = self._take_reply()
        if reply is not None:
            self._received = bytearray()
        return reply

    def exchange(self, body: bytes) -> bytearray:
        self.send(body)
        while (reply := self.read()) is None:
            pass
        return reply


class Pipes(Connection):
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        super().__init__()
        self._requests, self._replies = requests, replies

    def fileno(self) -> int:
        return self._replies.fileno()

    def send(self, body: bytes) -> None:
        self._requests.write(body + b"\n")
        self._requests.flush()

    def _take_reply(self) -> bytearray | None:
        # A notification has no id, and stays in front of the reply that follows it.
        return self._received if self._received.endswith(b"\n") and b'"id"' in self._received else None


class Http(Connection):
    """Requests on one kept-alive connection. A chunked reply keeps its framing."""

    def __init__(self, port: int, path: str, method: str = "POST") -> None:
        super().__init__()
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._request_head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n".encode()
        self.add_header("Content-Type", "application/json")
        self.add_header("Accept", "application/json, text/event-stream")
        self.reply_head = b""
        self.sends_tiny_chunks = False

    def add_header(self, name: str, value: str) -> None:
        self._request_head += f"{name}: {value}\r\n".encode()

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, body: bytes) -> None:
        if self.sends_tiny_chunks:
            chunks = bytearray(b"1\r\n.\r\n" * len(body))
            chunks[3::6] = body
            self._socket.sendall(b"%sTransfer-Encoding: chunked\r\n\r\n%s0\r\n\r\n" % (self._request_head, chunks))
            return
        self._socket.sendall(b"%sContent-Length: %d\r\n\r\n%s" % (self._request_head, len(body), body))

    def _take_reply(self) -> bytearray | None:
        start = self._received.find(b"\r\n\r\n") + 4
        if start < 4:
            return None
        self.reply_head = bytes(self._received[:start])
        length = content_length(self.reply_head.lower())
        whole = self._received.endswith(b"\r\n0\r\n\r\n") if length is None else len(self._received) >= start + length
        return self._received[start:] if whole else None
