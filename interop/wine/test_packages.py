"""The Windows packages in the folder that REEFLEX_DIST names run `demo` and govern the official filesystem server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .gateway import Gateway
from .machine import NODE

pytestmark = pytest.mark.skipif("REEFLEX_DIST" not in os.environ, reason="set REEFLEX_DIST to what dist/build wrote")

FILESYSTEM = r"C:\tools\node_modules\@modelcontextprotocol\server-filesystem\dist\index.js"
NPM = r"C:\Program Files\nodejs\node_modules\npm\bin\npm-cli.js"
KEPT_COPY = ".reeflex-mcp/bin/reeflex-mcp.exe"
SETUP = ["setup", "--non-interactive", "--core-url", "local"]


def package(pattern):
    [found] = (Path(__file__).parents[2] / os.environ["REEFLEX_DIST"]).glob(pattern)
    return found


@pytest.fixture
def desktop(pc):
    file = pc.home / "AppData/Roaming/Claude/claude_desktop_config.json"
    file.parent.mkdir()
    server = {"command": "node", "args": [FILESYSTEM, pc.on_windows(pc.project)]}
    file.write_text(json.dumps({"mcpServers": {"files": server}}))
    return file


def entry_in(desktop):
    [entry] = json.loads(desktop.read_text(encoding="utf-8"))["mcpServers"].values()
    return entry


def try_and_set_up(pc, *command):
    assert "Checked: the server received one read and one delete" in pc.run_program(*command, "demo")
    pc.run_program(*command, *SETUP)
    pc.run_program(*command, "enforce", "on")


def start_governing(pc, desktop, program):
    entry = entry_in(desktop)
    assert entry["command"] == pc.on_windows(pc.home / program)
    log, protected = pc.logs / "packaged.log", pc.project / ".mcp.json"
    protected.write_text("{}")
    with log.open("wb") as stderr:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = pc.start(entry["command"], *entry["args"], stderr=stderr, **pipes)
    gateway = Gateway(process, log)
    assert ".mcp.json" in gateway.call("files__list_directory", path=pc.on_windows(pc.project)).allowed()
    gateway.call("files__write_file", path=pc.on_windows(protected), content="changed").refused("denied")
    assert protected.read_text() == "{}"
    return gateway


def test_the_wheel(pc, desktop):
    """Linux's pip installs it, since this Windows has no Python."""
    options = ["--no-index", "--platform", "win_amd64", "--only-binary", ":all:", "--target", pc.home / "python"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, package("*win_amd64.whl")], check=True)
    try_and_set_up(pc, pc.on_windows(pc.home / "python/bin/reeflex-mcp.exe"))
    start_governing(pc, desktop, "python/bin/reeflex-mcp.exe").close()


def test_the_npm_packages(pc, desktop):
    files = [f"Z:{package(pattern)}" for pattern in ("reeflex-mcp-bin-[0-9]*.tgz", "reeflex-mcp-bin-windows-*.tgz")]
    prefix = pc.home / "AppData/Roaming/npm"
    pc.run_program(NODE, NPM, "install", "--global", "--offline", "--prefix", pc.on_windows(prefix), *files)
    assert (prefix / "reeflex-mcp.cmd").exists()
    try_and_set_up(pc, NODE, pc.on_windows(prefix / "node_modules/reeflex-mcp-bin/launcher.cjs"))
    start_governing(pc, desktop, prefix / "node_modules/reeflex-mcp-bin-windows-x64/bin/reeflex-mcp.exe").close()


def test_the_archive_leaves_a_copy_that_is_replaced_even_while_it_runs(pc, desktop):
    shutil.unpack_archive(package("*-windows-x64.zip"), pc.home / "Downloads")
    [program] = (pc.home / "Downloads").glob("*/reeflex-mcp.exe")
    try_and_set_up(pc, pc.on_windows(program))
    gateway = start_governing(pc, desktop, KEPT_COPY)
    # Windows ignores what follows a program's last section.
    with program.open("ab") as newer:
        newer.write(b"a later version")
    pc.run_program(pc.on_windows(program), *SETUP)
    assert (pc.home / KEPT_COPY).read_bytes().endswith(b"a later version")
    gateway.call("files__list_allowed_directories").allowed()
    gateway.close()
    shutil.rmtree(pc.home / "Downloads")
    start_governing(pc, desktop, KEPT_COPY).close()


def test_the_bundle(pc, desktop):
    folder = pc.home / "AppData/Roaming/Claude/Claude Extensions/reeflex-mcp"
    shutil.unpack_archive(package("*-windows-x64.mcpb"), folder, "zip")
    start = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
    start["args"] = [word.replace("${__dirname}", pc.on_windows(folder)) for word in start["args"]]
    assert "enforce" in pc.call_as_a_desktop_client(start, "gateway_status")["content"][0]["text"]
    start_governing(pc, desktop, KEPT_COPY).close()
