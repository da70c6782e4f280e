"""Starting and ending servers: shims, arguments, variables and whole trees."""

import json
import socket
import subprocess
from contextlib import suppress

import pytest

from .machine import GATEWAY, NODE, PATIENCE_SECONDS, SERVER

AWKWARD = ["two words", "a&echo.x>injected", "a|b<c^d", "(x) !y!", "", "C:\\my files\\", "Zoë 文件"]
MISREADS_PERCENT = pytest.mark.xfail(
    subprocess.check_output(["wine", "--version"], stderr=subprocess.DEVNULL).startswith(b"wine-8."),
    reason="Rust's standard library guards a % with %%cd:~,%, which the cmd.exe of Wine 8 misreads",
    strict=True,
)


def shim_folder(pc):
    """As Node installs `npx`: a shell script for Git Bash, and beside it the shim for Windows.

    The real shim ends in the same line, but has a `FOR /F` before it that the cmd.exe of Wine 8 cannot parse.
    """
    folder = pc.home / "npm & tools"
    folder.mkdir()
    (folder / "npx").write_text("#!/bin/sh\n")
    (folder / "npx.cmd").write_text(f'@"{NODE}" {SERVER} %*\n', newline="\r\n")
    return pc.on_windows(folder)


def launch_of(pc):
    return json.loads(pc.serve().call("pc__get_launch").allowed())


def test_large_and_odd_text_passes_over_stdio_unchanged(pc):
    pc.configure()
    gateway = pc.serve()
    text = "Zoë\r\n\x1a文件 " * 100_000
    assert gateway.call("pc__get_echo", text=text).allowed() == text
    gateway.close()


def test_a_program_gets_its_arguments_as_text(pc):
    arguments = [*AWKWARD, 'say "hi" & go', "%PATH%", "100%", "two\nlines"]
    pc.configure({"command": ["node", SERVER, *arguments]})
    assert launch_of(pc)["arguments"] == arguments


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(AWKWARD, id="operators"),
        pytest.param(['say "hi" & go'], id="quotes"),
        pytest.param(["%PATH%", "100%"], id="percent", marks=MISREADS_PERCENT),
    ],
)
def test_a_shim_gets_its_arguments_as_text(pc, arguments):
    pc.configure({"command": ["npx", *arguments], "env": {"PATH": shim_folder(pc)}})
    assert launch_of(pc)["arguments"] == arguments
    assert not (pc.project / "injected").exists()


def test_a_desktop_client_that_passes_no_pathext_still_reaches_a_server_behind_a_shim(pc):
    pc.configure({"command": ["npx", "two words"], "env": {"PATH": shim_folder(pc)}})
    entry = {"command": GATEWAY, "args": ["--config", r"C:\dev\app\reeflex-mcp.yaml"]}
    result = pc.call_as_a_desktop_client(entry, "pc__get_launch")
    assert not result.get("isError"), result
    assert json.loads(result["content"][0]["text"])["arguments"] == ["two words"]


def test_cmd_slash_c_works_as_many_readmes_write_it(pc):
    pc.configure({"command": ["cmd", "/c", "node", SERVER, "two words"]})
    assert launch_of(pc)["arguments"] == ["two words"]


def test_a_child_gets_the_systems_variables_and_its_own_in_any_letter_case(pc):
    pc.configure({"command": [NODE, SERVER], "env": {"Path": r"C:\own", "WINDIR": "X:"}})
    env = {name.upper(): value for name, value in launch_of(pc)["env"].items()}
    assert (env["PATH"], env["WINDIR"]) == (r"C:\own", "X:")
    assert {"SYSTEMROOT", "COMSPEC", "PROGRAMFILES", "APPDATA", "USERPROFILE"} <= env.keys()
    assert "REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT" not in env


@pytest.mark.parametrize("ending", ["its input ends", "it is killed"])
def test_a_servers_whole_tree_ends_with_the_gateway(pc, ending):
    pc.configure({"command": ["npx"], "env": {"PATH": shim_folder(pc)}})
    gateway = pc.serve()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        gateway.call("pc__get_stubborn", port=listener.getsockname()[1]).allowed()
        server_and_helper = [listener.accept()[0] for _ in range(2)]
    if ending == "it is killed":
        gateway.process.kill()
    else:
        gateway.close()
    for connection in server_and_helper:
        connection.settimeout(PATIENCE_SECONDS)
        with connection, suppress(ConnectionResetError):
            assert connection.recv(1) == b""
