"""What one large message costs: the gateway's peak memory, and the longest wait of everyone else."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import payloads
from figures import ERRORS, HEALTH_WAIT, OTHER_WAIT, PEAK, TOOK, Figures
from load import initialize, tool_call
from payloads import MB, SHAPES
from stand_in import DATABASE, PEOPLE
from subjects import OURS, STAND_IN, Rig, Setup, script
from upstream import MARKER
from wire import Http

MIB = 1 << 20
BYSTANDERS = {OTHER_WAIT: "call", HEALTH_WAIT: "health"}


@dataclass(frozen=True)
class Message:
    shape: str
    size: int = 10 * MB
    is_result: bool = False
    http: bool = True
    in_tiny_chunks: bool = False
    # The stand-in core and the config treat some systems specially.
    system: str = STAND_IN
    expected: bytes = MARKER.encode()


def _of_every_shape() -> Iterator[tuple[str, Message]]:
    for shape in SHAPES:
        for way, is_result in (("argument", False), ("result", True)):
            for transport, http in (("stdio", False), ("HTTP", True)):
                yield f"10 MB {way}, {shape}, {transport}", Message(shape, is_result=is_result, http=http)
    yield "10 MB argument, text, HTTP in 1-byte chunks", Message("text", in_tiny_chunks=True)


# The parts that `--only` can name.
MESSAGES = {
    "shapes": dict(_of_every_shape()),
    "sql": {"1 MiB INSERT under inspect_sql": Message("insert", MIB, system=DATABASE)},
    "redaction": {
        "30 MB result under redact:pii": Message(
            "personal text", 30 * MB, is_result=True, system=PEOPLE, expected=b"[REDACTED:email]"
        )
    },
}


def measure(rig: Rig, message: Message, shrink: int) -> Figures:
    """Sends one message through a new gateway. Over HTTP, bystanders use its second upstream and `/healthz`."""
    size = message.size // shrink
    if message.is_result:
        body = tool_call("u0__get_item", result=rig.prepare_result(message.shape, size))()
    else:
        body = tool_call("u0__get_item", value=payloads.value(message.shape, size))()
    with rig.start(OURS, Setup(http=message.http, upstreams=2, system=message.system)) as running, ExitStack() as stack:
        initialize(connection := running.http() if message.http else running.pipes())
        if isinstance(connection, Http):
            connection.sends_tiny_chunks = message.in_tiny_chunks
        bystanders = {
            figure: stack.enter_context(_start_bystander(running.port, kind))
            for figure, kind in BYSTANDERS.items()
            if message.http
        }
        began = time.perf_counter()
        reply = connection.exchange(body)
        figures = {TOOK: (time.perf_counter() - began) * 1e3, ERRORS: float(message.expected not in reply)}
        for figure, bystander in bystanders.items():
            figures[figure] = float(bystander.communicate()[0]) * 1e3
        return figures | {PEAK: running.peak_bytes() / MIB}


def _start_bystander(port: int, kind: str) -> subprocess.Popen[bytes]:
    bystander = subprocess.Popen(script("bystander.py", port, kind), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert bystander.stdout is not None
    if not bystander.stdout.readline():
        raise ConnectionError(f"the bystander that makes {kind} requests could not start")
    return bystander
