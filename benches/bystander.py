"""`bystander.py PORT call|health`: another client, which keeps asking and notes its longest wait.

It prints a line once it is warm, and the longest wait in seconds once its input ends. It is a process of its own,
so that the load generator's interpreter cannot hold it up.
"""

import select
import sys
import time
from collections.abc import Callable

from load import initialize, request
from upstream import MARKER
from wire import Http

PAUSE_SECONDS = 0.002


def question(port: int, kind: str) -> Callable[[], bool]:
    """Asks once, and says whether the answer was good."""
    if kind == "health":
        probe = Http(port, "/healthz", method="GET")
        return lambda: b"ok" in probe.exchange(b"")
    initialize(client := Http(port, "/mcp"))
    call = request("tools/call", {"name": "u1__get_item", "arguments": {"id": "item-42"}})
    return lambda: MARKER.encode() in client.exchange(call())


def main() -> None:
    ask, longest = question(int(sys.argv[1]), sys.argv[2]), 0.0
    ask()
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]:
        began = time.perf_counter()
        if not ask():
            sys.exit(f"the bystander's {sys.argv[2]} request failed")
        longest = max(longest, time.perf_counter() - began)
    print(longest)


if __name__ == "__main__":
    main()
