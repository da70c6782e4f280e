"""Each package, installed in a clean home with no Rust, runs `demo` and governs the official filesystem server.

The packages are made from REEFLEX_MCP_BIN, unless REEFLEX_DIST names a folder that `dist/build` has filled.
Those for Windows are tested in wine/test_packages.py.
"""

import asyncio
import hashlib
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from support import programs
from support.process import PATIENCE_SECONDS
from support.results import allowed, refused, text_of

CPU = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
DESKTOP = ".config/Claude/claude_desktop_config.json"
KEPT_COPY = ".reeflex-mcp/bin/reeflex-mcp"
MCPB = programs.REPOSITORY / "target/dist-tools/node/node_modules/@anthropic-ai/mcpb/dist"
[UV], [UVX], [PIPX] = (programs.python(name, "installers") for name in ("uv", "uvx", "pipx"))


class Packages:
    def __init__(self, folder):
        self.folder = folder
        self.wheel = self.one(f"*manylinux*_{platform.machine()}.whl")
        self.launcher = self.one("reeflex-mcp-bin-[0-9]*.tgz")
        self.npm = self.one(f"reeflex-mcp-bin-linux-{CPU}-*.tgz")
        self.archive = self.one(f"*-linux-{CPU}.tar.gz")
        self.bundle = self.one(f"*-linux-{CPU}.mcpb")

    def one(self, pattern):
        [found] = self.folder.glob(pattern)
        return str(found)


def build(*arguments):
    return subprocess.run([programs.REPOSITORY / "dist/build", *arguments], capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if "REEFLEX_DIST" in os.environ:
        yield Packages(programs.REPOSITORY / os.environ["REEFLEX_DIST"])
        return
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run(["strip", "-o", folder / "stripped", programs.GATEWAY], check=True)
    done = build("--trial", "--out", folder, f"{platform.machine()}-unknown-linux-gnu={folder / 'stripped'}")
    assert done.returncode == 0, done.stdout + done.stderr
    yield Packages(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def registry():
    """Stands in for PyPI and npm's registry, has nothing, and notes what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/", asked
        server.shutdown()


class User:
    """Somebody with Python and Node, whose Claude Desktop starts the filesystem server on their home folder."""

    def __init__(self, lab):
        self.lab, self.home = lab, Path(lab.env["HOME"])
        self.protected = self.write("work/.mcp.json", "{}")
        self.note = self.write("work/note.txt", "hello")
        command, *arguments = programs.node("mcp-server-filesystem")
        servers = {"files": {"command": command, "args": [*arguments, str(self.home)]}}
        self.desktop = self.write(DESKTOP, json.dumps({"mcpServers": servers}))

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)
        return self.home / path

    def run(self, *command, code=0):
        options = {"env": self.lab.env, "cwd": self.home, "stdin": subprocess.DEVNULL, "timeout": 3 * PATIENCE_SECONDS}
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def entry(self):
        [entry] = json.loads(self.desktop.read_text())["mcpServers"].values()
        return [entry["command"], *entry["args"]]

    def tries_and_sets_up(self, *command):
        assert "Checked: the server received one read and one delete" in self.run(*command, "demo")
        return self.run(*command, "setup", "--non-interactive", "--core-url", "local")

    async def is_governed(self):
        async with self.lab.client(self.entry()) as client:
            assert allowed(await client.call_tool("files__read_text_file", {"path": str(self.note)})) == "hello"
            change = {"path": str(self.protected), "content": "changed"}
            refused(await client.call_tool("files__write_file", change), "denied")
        assert self.protected.read_text() == "{}"


@pytest.fixture
def user(lab, registry):
    url, asked = registry
    home, tools = Path(lab.env["HOME"]), lab.folder / "tools"
    tools.mkdir()
    for name, program in {"node": programs.node_itself(), "npm": "npm", "npx": "npx", "sh": "sh"}.items():
        (tools / name).symlink_to(shutil.which(program))
    del lab.env["REEFLEX_MCP_STATE_DIR"]
    lab.env |= {
        "PATH": f"{home}/.local/bin:{tools}",
        "UV_PYTHON": sys.executable,
        **dict.fromkeys(["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "npm_config_registry"], url),
        **dict.fromkeys(["npm_config_audit", "npm_config_update_notifier"], "false"),
        "npm_config_prefix": f"{home}/.local",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    yield User(lab)
    shutil.rmtree(home)
    assert not [path for path in asked if "reeflex" in path], "those names are not ours"


def with_pip(user, packages):
    user.run(sys.executable, "-m", "venv", "--without-pip", "venv")
    user.run(sys.executable, "-m", "pip", "--python", "venv", "install", packages.wheel)
    return [str(user.home / "venv/bin/reeflex-mcp")], "venv/bin/reeflex-mcp"


def with_pipx(user, packages):
    user.run(PIPX, "install", packages.wheel)
    return ["reeflex-mcp"], ".local/bin/reeflex-mcp"


def with_uv_tool(user, packages):
    user.run(UV, "tool", "install", packages.wheel)
    return ["reeflex-mcp"], ".local/bin/reeflex-mcp"


def with_npm(user, packages):
    user.run("npm", "install", "--global", packages.launcher, packages.npm)
    # Not the launcher, which needs a PATH with Node on it.
    return ["reeflex-mcp"], f".local/lib/node_modules/reeflex-mcp-bin-linux-{CPU}/bin/reeflex-mcp"


@pytest.mark.parametrize("install", [with_pip, with_pipx, with_uv_tool, with_npm])
async def test_an_installed_package_is_named_by_the_path_that_outlives_an_upgrade(user, packages, install):
    command, lasting_path = install(user, packages)
    user.tries_and_sets_up(*command)
    assert user.entry()[0] == str(user.home / lasting_path)
    assert not (user.home / KEPT_COPY).exists()
    user.run(*command, "enforce", "on")
    await user.is_governed()


def from_uvx(user, packages):
    return [UVX, "--cache-dir", "oddly-named", "--from", packages.wheel, "reeflex-mcp"], "oddly-named"


def from_pipx_run(user, packages):
    return [PIPX, "run", "--spec", packages.wheel, "reeflex-mcp"], ".cache"


def from_npx(user, packages):
    return ["npx", "--yes", "--package", packages.launcher, "--package", packages.npm, "reeflex-mcp"], ".npm"


def from_the_archive(user, packages):
    shutil.unpack_archive(packages.archive, user.home / "unpacked")
    [folder] = (user.home / "unpacked").iterdir()
    assert "Apache License" in (folder / "LICENSE").read_text()
    notices = (folder / "THIRD-PARTY-NOTICES").read_text()
    assert "Tokio Contributors" in notices
    assert "proptest" not in notices
    return [str(folder / "reeflex-mcp")], "unpacked"


@pytest.mark.parametrize("source", [from_uvx, from_pipx_run, from_npx, from_the_archive])
async def test_the_entry_still_starts_when_the_folder_that_setup_ran_from_is_gone(user, packages, source):
    command, folder = source(user, packages)
    said = user.tries_and_sets_up(*command)
    assert user.entry()[0] == str(user.home / KEPT_COPY)
    shutil.rmtree(user.home / folder)
    [hint] = [line.partition(": ")[2] for line in said.splitlines() if "To obey the verdicts" in line]
    user.run("sh", "-c", hint)
    await user.is_governed()


def test_the_launcher_passes_on_streams_signals_and_the_exit_code(user, packages):
    user.run("npm", "install", "--global", packages.launcher)
    assert f"install the file {Path(packages.npm).name}" in user.run("reeflex-mcp", "demo", code=1)
    user.run("npm", "install", "--global", packages.npm)
    assert "--no-such-flag" in user.run("reeflex-mcp", "--no-such-flag", code=2)

    command = ["reeflex-mcp", "wrap", "--", *programs.node("mcp-server-filesystem"), str(user.home)]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for sent in (signal.SIGTERM, signal.SIGINT, signal.SIGKILL):
        with subprocess.Popen(command, env=user.lab.env, cwd=user.home, text=True, **streams) as launcher:
            print(json.dumps({"jsonrpc": "2.0", "id": 7, "method": "ping"}), file=launcher.stdin, flush=True)
            assert json.loads(launcher.stdout.readline())["id"] == 7
            if sent == signal.SIGKILL:
                [gateway] = json.loads(user.run("reeflex-mcp", "status", "--json"))["gateways"]
                os.kill(gateway["pid"], sent)
                assert launcher.wait() == -sent
            else:
                launcher.send_signal(sent)
                assert launcher.wait() == 0
                assert "stopping, once the calls in flight have ended" in launcher.stderr.read()


def install_bundle(user, packages):
    """Gives a function from the user's settings to the extension's command, which the official library works out."""
    folder = user.home / ".config/Claude/Claude Extensions/reeflex-mcp"
    user.run("node", MCPB / "cli/cli.js", "unpack", packages.bundle, folder)
    assert "Checked: the server received" in user.run(folder / "reeflex-mcp", "demo")
    # As Claude Desktop does on macOS.
    (folder / "reeflex-mcp").chmod(0o600)
    script = f"""
        const {{ getMcpConfigForManifest }} = await import("{MCPB}/shared/config.js");
        console.log(JSON.stringify(await getMcpConfigForManifest(JSON.parse(process.argv[1]))));"""
    manifest = json.loads((folder / "manifest.json").read_text())

    def extension(**settings):
        options = {"manifest": manifest, "extensionPath": str(folder), "userConfig": settings}
        start = json.loads(user.run("node", "--input-type=module", "--eval", script, json.dumps(options)))
        variables = [f"{name}={value}" for name, value in start["env"].items()]
        return user.lab.client([shutil.which("env"), *variables, start["command"], *start["args"]])

    return extension


async def test_the_bundle_sets_up_governs_and_undoes_with_no_terminal(user, packages):
    original, extension = user.desktop.read_text(), install_bundle(user, packages)
    opened = user.home / "opened"
    os.mkfifo(opened)
    user.write(".local/bin/xdg-open", f'#!/bin/sh\necho "$1" > {opened}\n').chmod(0o755)

    async with extension() as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {"gateway_status", "open_approvals"}
        status = text_of(await client.call_tool("gateway_status", {}))
        assert "enforce" in status
        assert "files" in status
        assert "FAILED" not in status
        assert user.entry()[0] == str(user.home / KEPT_COPY)
        await user.is_governed()

        answer = await client.call_tool("open_approvals", {})
        assert not answer.is_error, text_of(answer)
        link = (await asyncio.to_thread(opened.read_text)).strip()
        assert link.partition("token=")[2] not in answer.model_dump_json()
        with await asyncio.to_thread(urllib.request.urlopen, link) as page:
            assert page.headers.get_content_type() == "text/html"

    async with extension(enforce=False):
        assert "mode: observe" in Path(user.entry()[-1]).read_text()
    async with extension(govern=False):
        assert user.desktop.read_text() == original

    for config, explanation in [("{}", "No server is governed. Add servers"), ("{ not JSON", "Setting up FAILED")]:
        user.desktop.write_text(config)
        async with extension() as client:
            assert explanation in text_of(await client.call_tool("gateway_status", {}))
        assert user.desktop.read_text() == config


def test_every_package_has_its_checksum(packages):
    listed = dict(reversed(line.split()) for line in (packages.folder / "SHA256SUMS").read_text().splitlines())
    files = packages.folder.glob("reeflex*")
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def test_a_binary_that_is_unfit_for_release_is_not_packed(tmp_path):
    binary = tmp_path / "binary"
    binary.write_bytes(Path(shutil.which("true")).read_bytes() + bytes(programs.REPOSITORY / "src"))
    complaints = {"x86_64-unknown-linux-gnu": "this machine's folder", "x86_64-pc-windows-gnu": "is not a program"}
    for target, complaint in complaints.items():
        done = build("--out", tmp_path / "out", f"{target}={binary}")
        assert done.returncode == 1
        assert complaint in done.stderr
        assert not (tmp_path / "out").exists()
