#!/usr/bin/env python3
"""Finds the functions that a serving gateway runs, and writes build/everyday_code.txt.

build/layout.rs says what the list is for. Renew it when the benchmark shows that memory or CPU has grown, as it may
after a large change or a new compiler. This needs valgrind, and a release binary that still has its symbols:

    cargo rustc --release --bin reeflex-mcp -- -C strip=none
    benches/everyday_code.py target/release/reeflex-mcp
"""

import argparse
import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from load import Work, drive, initialize, tool_call
from main import CASES
from measures import Measures
from subjects import OURS, Rig, Setup
from upstream import MARKER

LIST = Path(__file__).parent.parent / "build/everyday_code.txt"
# Between them: both transports and revisions, the audit file, the profile, shell lines, and a hold on the bundled core.
EVERYDAY_WORK = ("stdio", "http", "http-modern", "rules", "shell", "approval")
# Shorter starts make a list that is shorter and ages better. Each may bring along this much code that did not run.
SPARE_BYTES = 400
# All copies of a generic function have one name. A name that brings along more than this is kept apart from the others.
CROWDED_BYTES = 4000


def trace_everyday_work(binary: Path, folder: Path) -> None:
    tracer = ["valgrind", "-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    command = shlex.join([*tracer, f"--callgrind-out-file={folder}/trace.%p", str(binary)])
    traced = folder / "traced"
    traced.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    traced.chmod(0o700)
    os.environ["REEFLEX_MCP_BIN"] = str(traced)
    # valgrind writes nothing for a process that is killed.
    rig = Rig(folder, audit=True, end_signal=signal.SIGTERM)
    with rig.stand_in_core() as core:
        core.http()
        for name in EVERYDAY_WORK:
            CASES[name].run(Measures(rig, core, 0.3, True), OURS)
        for setup in (Setup(rules=1), Setup(http=True)):
            trace_calls_alone(rig, setup)


def trace_calls_alone(rig: Rig, setup: Setup) -> None:
    """Leaves a trace whose name ends with `.1`, of a gateway that is past its start and its first calls."""
    with rig.start(OURS, setup) as running:
        initialize(connection := running.http() if setup.http else running.pipes())
        for order in ("--zero", "--dump"):
            drive([connection], Work(tool_call("u0__get_item"), MARKER.encode()), 3)
            subprocess.run(["callgrind_control", order, str(running.process.pid)], capture_output=True, check=True)


def without_hash(symbol: str) -> str:
    """The hash differs from one build to the next."""
    return re.sub(r"17h[0-9a-f]{16}E.*", "", symbol)


def functions_in(traces: Iterable[Path]) -> set[str]:
    text = "".join(trace.read_text() for trace in traces)
    return set(map(without_hash, re.findall(r"^fn=([^'\n]+)", text, re.MULTILINE)))


def sizes_of_functions(binary: Path) -> dict[str, list[int]]:
    """Of every function that has the name, smallest first."""
    listing = subprocess.run(["nm", "--size-sort", binary], capture_output=True, text=True, check=True).stdout
    sizes: dict[str, list[int]] = {}
    for size, symbol in re.findall(r"^(\w+) [tT] (\S+)$", listing, re.MULTILINE):
        sizes.setdefault(without_hash(symbol), []).append(int(size, 16))
    return sizes


def starts_of(name: str) -> list[str]:
    """Shortest first, each ending with a whole word."""
    words = list(re.finditer(r"[A-Za-z_]{3,}", name))
    return [*(name[: word.end()] for word in words[1:]), name]


def shortest_starts(ran: set[str], sizes: dict[str, list[int]]) -> set[str]:
    idle_bytes: Counter[str] = Counter()
    for name in sizes.keys() - ran:
        idle_bytes.update(dict.fromkeys(starts_of(name), sum(sizes[name])))
    return {
        next((start for start in starts_of(name) if idle_bytes[start] <= SPARE_BYTES), name)
        for name in sizes.keys() & ran
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    sizes = sizes_of_functions(binary)
    if not any(name.startswith("_ZN") for name in sizes):
        parser.error(f"{binary} has no symbols that start with _ZN")
    with tempfile.TemporaryDirectory() as folder:
        trace_everyday_work(binary, Path(folder))
        of_a_call, everyday = (functions_in(Path(folder).glob(traces)) for traces in ("trace.*.1", "trace.*"))
    crowded = {name for name, copies in sizes.items() if sum(copies[:-1]) > CROWDED_BYTES}
    paragraphs, listed = [], set[str]()
    for ran in (of_a_call - crowded, of_a_call, everyday):
        starts = shortest_starts(ran, sizes)
        paragraphs.append("".join(f"{start}\n" for start in sorted(starts) if not start.startswith(tuple(listed))))
        listed |= starts
    LIST.write_text("\n".join(paragraphs))


if __name__ == "__main__":
    main()
