"""JSON values of a given shape and size. Each is the same in every run."""

import itertools
import json
import random
import string
from collections.abc import Callable, Iterable
from functools import cache

from upstream import LINE, MARKER

MB = 1_000_000
# Under the gateway's limit of 128, with room for the message around it.
DEPTH = 100
PERSONAL_LINE = (
    "Ada Lovelace, ada.lovelace@example.com, +44 20 7946 0958, paid order 1234567 with 4111 1111 1111 1111\n"
)


def _joined(items: Iterable[str], size: int) -> str:
    """As many of the items as fit in `size` bytes, with commas between them."""
    taken = []
    for item in items:
        size -= len(item) + 1
        if size < 0:
            break
        taken.append(item)
    return ",".join(taken)


def _text(size: int, line: str = LINE) -> str:
    return json.dumps((line * (size // len(line) + 1))[:size])


def _rows(size: int) -> str:
    rows = (
        f'{{"id":{n},"name":"item {n % 997}","price":{n % 500}.5,"active":{"true" if n % 3 else "false"},"tag":null}}'
        for n in itertools.count()
    )
    return f"[{_joined(rows, size)}]"


def _shuffled_keys(size: int, copies: int) -> str:
    """One object. A member takes 10 bytes, so 10 MB has a million."""
    names = itertools.islice(itertools.product(string.ascii_lowercase, repeat=5), size // 10 // copies)
    members = [f'"{"".join(name)}":0' for name in names] * copies
    random.Random(1).shuffle(members)
    return f"{{{','.join(members)}}}"


def _nested(size: int) -> str:
    tower = '{"a":[' * (DEPTH // 2) + "]}" * (DEPTH // 2)
    return f"[{_joined(itertools.repeat(tower), size)}]"


def _insert(size: int) -> str:
    start = "INSERT INTO items (id, name, price) VALUES "
    return json.dumps(start + _joined((f"({n},'item {n}',{n % 500}.5)" for n in itertools.count()), size - len(start)))


# The shapes that any message may have.
SHAPES: dict[str, Callable[[int], str]] = {
    "text": _text,
    "rows": _rows,
    "zeros": lambda size: f"[{'0,' * (size // 2 - 1)}0]",
    "many keys": lambda size: _shuffled_keys(size, copies=1),
    "deep nesting": _nested,
    "repeated keys": lambda size: _shuffled_keys(size, copies=2),
}
_MAKERS = SHAPES | {"insert": _insert, "personal text": lambda size: _text(size, PERSONAL_LINE)}


@cache
def value(shape: str, size: int) -> bytes:
    return _MAKERS[shape](size).encode()


def result(shape: str, size: int) -> bytes:
    """A tool's result: text goes in `content`, and any other value in `structuredContent`."""
    payload, marker = value(shape, size), MARKER.encode()
    if payload.startswith(b'"'):
        return b'{"content":[{"type":"text","text":"%s%s}]}' % (marker, payload[1:])
    return b'{"content":[{"type":"text","text":"%s"}],"structuredContent":{"value":%s}}' % (marker, payload)
