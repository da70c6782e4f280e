"""The manual's example waits for an approval, survives a crash, and never repeats the call."""

import json
import os
import re
import signal
import subprocess
import sys

from support import programs
from support.lab import upstream
from support.process import PATIENCE_SECONDS

EXAMPLE = programs.REPOSITORY / "examples/resume.py"


def test_the_manual_shows_the_examples_own_code():
    page = (programs.REPOSITORY / "docs/reference/programs.md").read_text()
    [shown] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert shown in EXAMPLE.read_text()


def test_a_run_that_crashes_resumes_and_the_call_runs_once(lab):
    entries = lab.folder / "entries.txt"
    lab.configure(
        upstream("tally", [*programs.server("tally_server"), str(entries)], "tally", "production"),
        state_dir="state",
        agent={"id": "pipeline", "session_id": "run-${RUN_ID}"},
        rules=[{"name": "ask", "tools": ["tally__*"], "then": "hold"}],
        approvals={"wait": 1},
    )
    step = [sys.executable, str(EXAMPLE), str(lab.config), "tally__create_entry", '{"text": "once"}']
    env = lab.env | {"RUN_ID": "42", "PATH": f"{programs.GATEWAY.parent}{os.pathsep}{lab.env['PATH']}"}
    options = {"env": env, "cwd": lab.folder, "stdout": subprocess.PIPE, "text": True}

    with subprocess.Popen(step, **options) as first:
        hold = first.stdout.readline().split()[-1]
        first.send_signal(signal.SIGKILL)
    assert "pipeline (run-42)" in lab.run("holds", "list")
    assert not entries.exists()

    with subprocess.Popen(step, **options) as second:
        lab.approve(hold)
        told = json.loads(second.communicate(timeout=PATIENCE_SECONDS)[0])
    assert (second.returncode, told["outcome"], told["ran"]) == (0, "completed", "yes")

    third = subprocess.run(step, **options, timeout=PATIENCE_SECONDS, check=True)
    assert json.loads(third.stdout)["ran"] == "yes"
    assert entries.read_text() == "once\n"
