"""`setup`, `add` and `restore` on the files of Claude Desktop, as Windows and its editors leave them."""

import json
import socket
import subprocess

import pytest

from .machine import NODE, PATIENCE_SECONDS, SERVER

USUAL = "AppData/Roaming"
PACKAGED = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"
SERVERS = json.dumps({"mcpServers": {"pc": {"command": "node", "args": [SERVER, "C:\\my files\\"]}}}, indent=2)


def desktop_file(pc, folder=USUAL, encoding="utf-8"):
    file = pc.home / folder / "Claude/claude_desktop_config.json"
    file.parent.mkdir(parents=True)
    file.write_text(SERVERS + "\n", encoding=encoding, newline="\r\n")
    return file


def names_in_app_data(pc):
    return {path.name for path in (pc.home / "AppData").rglob("*") if path.is_file()}


@pytest.mark.parametrize("folder", [USUAL, PACKAGED], ids=["usual", "packaged"])
def test_setup_governs_claude_desktop_and_restore_gives_back_every_byte(pc, folder):
    file = desktop_file(pc, folder)
    before = file.read_bytes()
    said = pc.run("setup", "--non-interactive")
    assert pc.on_windows(file) in said
    assert "\\\\" not in said
    after = file.read_bytes()
    assert after.count(b"\n") == after.count(b"\r\n")
    (entry,) = json.loads(after)["mcpServers"].values()
    assert entry["command"] == pc.on_windows(pc.home / ".reeflex-mcp/bin/reeflex-mcp.exe")

    result = pc.call_as_a_desktop_client(entry, "pc__get_launch")
    assert json.loads(result["content"][0]["text"])["arguments"] == ["C:\\my files\\"]
    assert "get_launch" in pc.run("audit", "report")
    # A packaged client would hide from the user's commands whatever its gateway wrote there.
    assert all(name.startswith(file.name) for name in names_in_app_data(pc))

    pc.run("doctor", "--connect")
    pc.run("setup", "--non-interactive")
    assert file.read_bytes() == after
    pc.run("restore")
    assert file.read_bytes() == before


def test_add_keeps_the_backslashes_of_a_command_in_one_string(pc):
    pc.configure()
    pc.run("add", "second", "--environment", "dev", "--command", f'"{NODE}" {SERVER} D:\\data')
    assert json.loads(pc.serve().call("second__get_launch").allowed())["arguments"] == [r"D:\data"]


def test_a_byte_order_mark_is_kept_and_utf_16_is_named(pc):
    file = desktop_file(pc, encoding="utf-8-sig")
    pc.run("setup", "--non-interactive")
    assert "reeflex-mcp" in json.loads(file.read_bytes().removeprefix(b"\xef\xbb\xbf"))["mcpServers"]
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    file.write_text(SERVERS, encoding="utf-16")
    assert "save it with the UTF-8 encoding" in pc.run("setup", "--non-interactive", status=1)
    assert file.read_text(encoding="utf-16") == SERVERS

    pc.configure()
    config = pc.project / "reeflex-mcp.yaml"
    text = config.read_text()
    config.write_text(text, encoding="utf-8-sig", newline="\r\n")
    pc.run("validate")
    config.write_text(text, encoding="utf-16")
    assert "save it with the UTF-8 encoding" in pc.run("validate", status=1)


def test_a_read_only_file_stops_setup_before_it_writes_anything(pc):
    file = desktop_file(pc)
    file.chmod(0o444)
    said = pc.run("setup", "--non-interactive", status=1)
    assert "read-only" in said
    assert names_in_app_data(pc) == {file.name}
    assert not list(pc.home.rglob("*.yaml"))


def test_a_file_that_another_program_keeps_open_stops_setup_before_it_writes_anything(pc):
    file = desktop_file(pc)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        editor = pc.start(
            NODE, r"C:\tools\keep_open.cjs", pc.on_windows(file), str(listener.getsockname()[1]), **streams
        )
        with listener.accept()[0]:
            assert "os error 32" in pc.run("setup", "--non-interactive", status=1)
    assert names_in_app_data(pc) == {file.name}
    editor.wait()
    pc.run("setup", "--non-interactive")
