#!/usr/bin/env python3
"""Finds the functions that a serving gateway runs, and writes build/everyday_code.txt.

build/small_memory.rs says what the list is for. Renew it when the benchmark shows that memory has grown, as it may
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
from pathlib import Path

from main import CASES
from measures import Measures
from subjects import OURS, Rig

LIST = Path(__file__).parent.parent / "build/everyday_code.txt"
# Between them: both transports and revisions, the audit file, the profile, shell lines, and a hold on the bundled core.
EVERYDAY_WORK = ("stdio", "http", "http-modern", "rules", "shell", "approval")
# Shorter starts make a list that is shorter and ages better. Each may bring along this much code that did not run.
SPARE_BYTES = 400


def symbols_that_ran(binary: Path, folder: Path) -> set[str]:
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
    traces = "".join(trace.read_text() for trace in folder.glob("trace.*"))
    return set(re.findall(r"^fn=([^'\n]+)", traces, re.MULTILINE))


def without_hash(symbol: str) -> str:
    """The hash differs from one build to the next."""
    return re.sub(r"17h[0-9a-f]{16}E.*", "", symbol)


def sizes_of_rust_functions(binary: Path) -> Counter[str]:
    listing = subprocess.run(["nm", "--print-size", binary], capture_output=True, text=True, check=True).stdout
    sizes: Counter[str] = Counter()
    for size, symbol in re.findall(r"^\w+ (\w+) [tT] (_ZN\S+)$", listing, re.MULTILINE):
        sizes[without_hash(symbol)] += int(size, 16)
    return sizes


def starts_of(name: str) -> list[str]:
    """Shortest first, each ending with a whole word."""
    _, *words = re.finditer(r"[A-Za-z_]{3,}", name)
    return [*(name[: word.end()] for word in words), name]


def shortest_starts(ran: set[str], sizes: Counter[str]) -> set[str]:
    idle_bytes: Counter[str] = Counter()
    for name in sizes.keys() - ran:
        idle_bytes.update(dict.fromkeys(starts_of(name), sizes[name]))
    return {
        next((start for start in starts_of(name) if idle_bytes[start] <= SPARE_BYTES), name)
        for name in sizes.keys() & ran
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    sizes = sizes_of_rust_functions(binary)
    if not sizes:
        parser.error(f"{binary} has no symbols that start with _ZN")
    with tempfile.TemporaryDirectory() as folder:
        ran = set(map(without_hash, symbols_that_ran(binary, Path(folder))))
    LIST.write_text("".join(f"{start}\n" for start in sorted(shortest_starts(ran, sizes))))


if __name__ == "__main__":
    main()
