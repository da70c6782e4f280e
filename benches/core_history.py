#!/usr/bin/env python3
"""Measures what a decision of the bundled core costs after 1,000 and after 1,000,000 others.

    benches/core_history.py target/release/reeflex-mcp

The past is written straight into the ledger, as those decisions would have left it. Linux only.
"""

import itertools
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from load import Work, drive
from wire import Http

SECONDS = 5
CONNECTIONS = 4
WINDOW_MS = 3_600_000
SLICE_MS = WINDOW_MS // 1000
CHARGED = (("count_by_ability", "shop/list"), ("count_by_externality", "internal"), ("count_by_verb", "read"))
ENVELOPE = json.dumps(
    {
        "agent": {"id": "agent:bench", "session_id": "session-%d"},
        "action": {"namespace": "shop", "ability": "shop/list", "verb": "read"},
        "target": {"kind": "list", "environment": "production"},
        "axes": {"reversibility": "reversible", "blast_radius": "single", "externality": "internal"},
    }
).encode()


def write_past(database: Path, decisions: int, sessions: int) -> None:
    """Spreads the decisions over the sessions and over the window. None expires during the run."""
    first_slice = int(time.time() * 1000) // SLICE_MS + 100
    charges = (
        (f"session-{number % sessions}", (first_slice + number * 900 // decisions) * SLICE_MS, dimension, name)
        for number in range(decisions)
        for dimension, name in CHARGED
    )
    with closing(sqlite3.connect(database)) as ledger, ledger:
        add = "INSERT INTO charges VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET value = value + 1"
        ledger.executemany(add, charges)


def cpu_seconds(process_id: int) -> float:
    user, system = Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(program: Path, folder: Path, decisions: int, sessions: int) -> str:
    (folder / "reeflex-mcp.yaml").write_text("core: local\nlocal_core: {budgets: {objects_touched: 1000000000}}")
    env = {"REEFLEX_MCP_STATE_DIR": str(folder)}
    subprocess.run([program, "freeze", "status"], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    write_past(folder / "core.db", decisions, sessions)
    # A large odd stride visits the sessions in scattered order.
    numbers = itertools.count(step=7919)
    work = Work(lambda: ENVELOPE % (next(numbers) % sessions), b'"allow"')
    with subprocess.Popen([program, "core", "--port", "0"], cwd=folder, env=env, stderr=subprocess.PIPE) as core:
        try:
            assert core.stderr
            port = int(core.stderr.readline().rsplit(b":", 1)[1])
            tally = drive([Http(port, "/v1/decide") for _ in range(CONNECTIONS)], work, SECONDS)
            cpu = cpu_seconds(core.pid)
        finally:
            core.terminate()
    made = len(tally.latencies)
    return f"{made / tally.seconds:,.0f} | {cpu / made * 1e6:,.0f} | {tally.errors}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("| Past decisions | Sessions | Decisions a second | CPU a decision (µs) | Errors |\n|-:|-:|-:|-:|-:|")
    for decisions, sessions in ((1000, 1), (1_000_000, 1), (1000, 1000), (1_000_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(Path(sys.argv[1]).resolve(), Path(folder), decisions, sessions)
        print(f"| {decisions:,} | {sessions:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
