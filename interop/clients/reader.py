"""Follows one guide as its reader would, and fails where what happens differs from what the page shows.

Each `console` block is run. An `sh` block is not, so it is for steps that need a person or another machine.
A comment stands for a step that the prose describes:

    <!-- write: PATH -->        The next block is saved as this file.
    <!-- merge: PATH -->        The next block's keys are set in this YAML file.
    <!-- run: COMMAND -->       A command that must succeed, such as a step from an earlier guide.
    <!-- call: TOOL JSON -->    The agent calls a tool. The guide goes on once it is answered or waits for a person.
    <!-- answer -->             The next block is what the agent is told of that call. `answer: TOOL` picks another.
    <!-- quit -->               The client is closed. The next call starts it again.

In shown output, `…` stands for any text, and ids, times and process ids may differ. An id that the page uses again
must be the same real one. `test_guides.py` starts this script as root of new namespaces, in a scratch home.
"""

import fcntl
import json
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import yaml

HOME, SHOWN_HOME = str(Path.home()), "/home/you"
CLIENT_FILE = Path(HOME, ".config/Claude/claude_desktop_config.json")
COMMENT = r"^<!-- (\w+)(?:: ([^\n]*))? -->\n(?:```(?!console)\w+\n(.*?)^```)?"
STEP = re.compile(COMMENT + r"|^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
ID = r"\b[0-9a-f]{8,}\b"
VARYING = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?|\b\d+[hm] \d+[ms]\b|(?<=gateway )\d+")


def merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: merged(old.get(key), value) for key, value in new.items()}
    return new


class Terminal:
    """Runs commands one after another. Variables, the folder and `$?` carry over, as in one shell."""

    def __init__(self) -> None:
        self.env, self.status = dict(os.environ, PWD=HOME), 0

    def run(self, command: str, is_server: bool = False) -> str:
        """A server is left running, as if in another terminal, once it says that it listens."""
        with tempfile.NamedTemporaryFile() as output, tempfile.NamedTemporaryFile() as env:
            script = f"(exit {self.status})\n{command}\nstatus=$?; env -0 >{env.name}; exit $status"
            shell = subprocess.Popen(
                ["bash", "-c", script],
                env=self.env,
                cwd=self.env["PWD"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            while is_server and shell.poll() is None:
                if started := re.match("(.*\n)*?.*listening on .*\n", Path(output.name).read_text()):
                    return started[0]
                time.sleep(0.02)
            self.status = shell.wait()
            self.env = dict(entry.split("=", 1) for entry in Path(env.name).read_text().split("\0") if entry)
            return Path(output.name).read_text()


class Client:
    """Starts the gateway as Claude Desktop would after `setup`, or else on the config in the terminal's folder."""

    def __init__(self, terminal: Terminal) -> None:
        entry = json.loads(CLIENT_FILE.read_text())["mcpServers"].get("reeflex-mcp")
        command = [entry["command"], *entry["args"]] if entry else ["reeflex-mcp"]
        self.gateway = subprocess.Popen(
            command, cwd=terminal.env["PWD"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.calls: list[str] = []
        self.results: dict[str, Any] = {}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "reader", "version": "1"}}
        self.send(id="hello", method="initialize", params=hello)
        while "hello" not in self.results:
            self.receive()
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.gateway.stdin, flush=True)

    def receive(self) -> Any:
        assert self.gateway.stdout
        message = json.loads(self.gateway.stdout.readline())
        if "method" not in message:
            self.results[message["id"]] = message["result"]
        return message

    def call(self, tool: str, arguments: Any) -> None:
        """Only a call that waits for a person reports progress."""
        self.calls.append(call := f"{tool} {len(self.calls)}")
        params = {"name": tool, "arguments": arguments, "_meta": {"progressToken": call}}
        self.send(id=call, method="tools/call", params=params)
        while call not in self.results:
            if self.receive().get("params", {}).get("progressToken") == call:
                return

    def answer(self, tool: str) -> str:
        call = next(call for call in reversed(self.calls) if call.startswith(tool))
        while call not in self.results:
            self.receive()
        return "\n".join(block["text"] for block in self.results[call]["content"])


class Reader:
    def __init__(self) -> None:
        self.terminal = Terminal()
        self.client: Client | None = None
        self.real_ids: dict[str, str] = {}
        self.differences = 0

    def with_real_ids(self, text: str) -> str:
        def real(shown: re.Match[str]) -> str:
            known = (real[: len(shown[0])] for whole, real in self.real_ids.items() if whole.startswith(shown[0]))
            return next(known, shown[0])

        return re.sub(ID, real, text)

    def compare(self, step: str, shown: str, actual: str) -> None:
        actual = re.sub(r"\broot\b", "you", actual.replace(HOME, SHOWN_HOME))
        print(f"=== {step}\n{actual}", flush=True)
        pattern, new_ids = "", []
        for part in re.split(rf"(\s*…\s*|\s+|{ID})", VARYING.sub("#", shown.strip())):
            if "…" in part or part.isspace():
                pattern += ".*?" if "…" in part else r"\s+"
            elif re.fullmatch(ID, part) and self.with_real_ids(part) == part:
                pattern += f"({ID})"
                new_ids.append(part)
            else:
                pattern += re.escape(self.with_real_ids(part))
        if found := re.fullmatch(pattern, VARYING.sub("#", actual.strip()), re.DOTALL):
            self.real_ids |= zip(new_ids, found.groups(), strict=True)
        else:
            self.differences += 1
            print(f"!!! The page shows this instead:\n{shown}", flush=True)

    def type_in(self, block: str) -> None:
        _, *parts = COMMAND.split(block)
        assert parts, f"there is no command in this block:\n{block}"
        for command, shown in zip(parts[::2], parts[1::2], strict=True):
            typed = self.with_real_ids(command).replace(SHOWN_HOME, HOME)
            self.compare(command, shown, self.terminal.run(typed, is_server="listening on" in shown))

    def take(self, step: str, argument: str, block: str) -> None:
        path = Path(self.terminal.env["PWD"], os.path.expanduser(argument))
        if step == "write":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.replace(SHOWN_HOME, HOME))
        elif step == "merge":
            path.write_text(
                yaml.safe_dump(merged(yaml.safe_load(path.read_text()), yaml.safe_load(block)), sort_keys=False)
            )
        elif step == "run":
            output = self.terminal.run(argument)
            assert self.terminal.status == 0, f"{argument}\n{output}"
        elif step == "call":
            tool, arguments = argument.split(" ", 1)
            self.client = self.client or Client(self.terminal)
            self.client.call(tool, json.loads(arguments))
        elif step == "answer" and self.client:
            self.compare("the agent's answer", block, self.client.answer(argument))
        elif step == "quit" and self.client:
            self.client.gateway.communicate()
            self.client = None
        else:
            raise AssertionError(f"the step `{step}` is unknown, or needs a call before it")


def switch_loopback_on() -> None:
    """A new network namespace has only loopback, and that is down. This is `ip link set lo up`."""
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    switch_loopback_on()
    reader, steps = Reader(), STEP.findall(Path(sys.argv[1]).read_text())
    assert steps, "the page has nothing to run"
    for step, argument, block, session in steps:
        if session:
            reader.type_in(session)
        else:
            reader.take(step, argument.replace(SHOWN_HOME, HOME), block)
    sys.exit(1 if reader.differences else 0)
