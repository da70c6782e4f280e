"""Runs the guides as they are written. `clients/reader.py` says how a page is read."""

import json
import shlex
import subprocess

import pytest

from support import programs
from support.process import PATIENCE_SECONDS

# test_packages.py covers installing.
GUIDES = sorted(page for page in (programs.REPOSITORY / "docs/guides").glob("*.md") if page.name != "install.md")
# The pages name the usual ports, so each gets a network of its own. Whatever it leaves running ends with it.
ALONE = ["unshare", "--user", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]

A_READERS_HOME = """
mkdir -p code/app Documents .config/Claude && cd code/app
git config --global user.name You && git config --global user.email you@example.invalid
git init --quiet --bare ~/origin.git && git init --quiet --initial-branch fix-login
echo 'A small web shop.' >README.md && git add . && git commit --quiet --message Start
echo 'API_KEY=not-a-real-key' >.env
git remote add origin ~/origin.git
"""


def stand_ins(folder):
    """The programs that the pages name. `npx` and `uvx` start the pinned servers, and download nothing."""
    node_programs = f"{programs.node_itself()} {programs.NODE_MODULES}/.bin"
    scripts = {
        "npx": f'package=$2; shift 2; exec {node_programs}/mcp-server-${{package##*server-}} "$@"',
        "uvx": f'exec {programs.CACHE}/tests/bin/"$@"',
        "tracker-mcp": f"exec {shlex.join(programs.server('tracker_server'))}",
        "reflex": f"exec {shlex.join(programs.server('robot_server'))} ~/robot.jsonl",
    }
    folder.mkdir()
    (folder / "reeflex-mcp").symlink_to(programs.GATEWAY)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize("guide", GUIDES, ids=lambda page: page.stem)
def test_a_guide_shows_what_really_happens(lab, guide):
    home = lab.folder / "home"
    env = {"HOME": str(home), "PATH": f"{stand_ins(lab.folder / 'bin')}:{lab.env['PATH']}"}
    env["REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT"] = str(PATIENCE_SECONDS)
    subprocess.run(["bash", "-ec", A_READERS_HOME], cwd=home, env=env, check=True)
    servers = {
        "files": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", str(home / "code")]},
        "shell": {"command": "npx", "args": ["-y", "mcp-server-commands"]},
    }
    (home / ".config/Claude/claude_desktop_config.json").write_text(json.dumps({"mcpServers": servers}))

    status = subprocess.call([*ALONE, *programs.client("reader"), guide], env=env, timeout=3 * PATIENCE_SECONDS)
    assert status == 0, "the captured output marks each difference with !!!"
