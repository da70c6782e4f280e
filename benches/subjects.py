"""Starts what is measured, and reads its CPU time and memory from Linux."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import payloads
from stand_in import DATABASE
from wire import Http, Pipes

DIRECT, PYTHON, PROXY, OURS = SUBJECTS = ("direct", "python", "mcp-proxy", "reeflex-mcp")
STAND_IN = "stand-in"
SHELL = "shell"
APPROVER, APPROVER_TOKEN = {"type": "human", "id": "approver"}, "the-approvers-token"
# How each system with a mapping maps the upstream's one tool.
ENTRIES = {
    DATABASE: {"verb": "delete", "sql": {"from_arg": "value", "dialect": "postgres"}},
    SHELL: {"verb": "execute", "shell": {"from_arg": "value"}},
}
MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=core"
    " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE -keyout core.key -out core.crt"
)


@dataclass(frozen=True)
class Setup:
    """How a subject is reached, and what stands behind it."""

    http: bool = False
    tls_core: bool = False
    sdk_upstream: bool = False
    tools: int = 1
    upstreams: int = 1
    # That of the first upstream.
    system: str = STAND_IN
    # The workstation profile, and this many rules that match no call.
    rules: int = 0
    # A core to ask in place of the stand-in. Every call is then held, and waits for a person.
    waits_on: str | None = None


def _rule(number: int) -> dict[str, object]:
    conditions = {
        "tools": f"u0__delete_{number}_*",
        "paths": f"~/private/{number}/**",
        "commands": f"tool{number} push",
        "hosts": f"*.{number}.example",
    }
    key = list(conditions)[number % len(conditions)]
    return {"name": f"rule-{number}", key: [conditions[key]], "then": ("deny", "hold", "allow")[number % 3]}


def script(name: str, *arguments: object) -> list[str]:
    # -S leaves out site-packages, which would only slow the start.
    return [sys.executable, "-S", str(Path(__file__).with_name(name)), *map(str, arguments)]


def program(subject: str) -> str | None:
    """Where a gateway is installed. PyPI has another program called mcp-proxy, so PATH is not searched."""
    paths = {
        OURS: Path(os.environ["REEFLEX_MCP_BIN"]),
        PYTHON: Path(os.environ.get("REEFLEX_INTEROP_DIR", ""), "python-gateway/bin/reeflex-mcp"),
        PROXY: Path(os.environ.get("MCP_PROXY_BIN", Path.home() / ".cargo/bin/mcp-proxy")),
    }
    return shutil.which(paths[subject].absolute())


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass
class Running:
    process: subprocess.Popen[bytes]
    port: int
    path: str

    def pipes(self) -> Pipes:
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        return Pipes(self.process.stdin, self.process.stdout)

    def http(self, path: str | None = None) -> Http:
        """A new connection, once the process listens."""
        while True:
            try:
                return Http(self.port, path or self.path)
            except ConnectionRefusedError:
                if self.process.poll() is not None:
                    raise
                time.sleep(0.01)

    def cpu_seconds(self) -> float:
        """User and system time of all its threads, ended ones too, and not of its children."""
        # The id that clock_getcpuclockid(3) gives. That clock counts nanoseconds, and /proc/PID/stat only ticks.
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def peak_bytes(self) -> int:
        return int(re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024


class Rig:
    """A scratch folder, and the processes that are started in it."""

    def __init__(self, folder: Path, audit: bool, end_signal: signal.Signals = signal.SIGKILL) -> None:
        self._folder, self._audit, self._end_signal = folder, audit, end_signal
        self._core_port, self._core_tls_port = free_port(), free_port()

    def stand_in_core(self) -> AbstractContextManager[Running]:
        subprocess.run(MAKE_CERTIFICATE.split(), cwd=self._folder, check=True, capture_output=True)
        return self._run(script("stand_in.py", self._core_port, self._core_tls_port), self._core_port, "/decisions")

    def prepare_result(self, shape: str, size: int) -> str:
        """Writes a result where the upstream finds it, and gives the name to ask for."""
        file = self._folder / f"{shape} {size}"
        if not file.exists():
            file.write_bytes(payloads.result(shape, size))
        return file.name

    def bundled_core(self, has_approver: bool = False) -> AbstractContextManager[Running]:
        port = free_port()
        variables = {"REEFLEX_RESOLVER_TOKENS": json.dumps({APPROVER_TOKEN: APPROVER})} if has_approver else {}
        return self._run([str(program(OURS)), "core", "--port", str(port)], port, "/v1/decide", variables)

    def start(self, subject: str, setup: Setup) -> AbstractContextManager[Running]:
        port, upstream = free_port(), script("upstream.py", setup.tools)
        if setup.sdk_upstream:
            python = Path(os.environ["REEFLEX_INTEROP_DIR"], "tests/bin/python").absolute()
            upstream = [str(python), str(Path(__file__).with_name("sdk_upstream.py"))]
        if subject == DIRECT:
            return self._run(script("stand_in.py", port) if setup.http else upstream, port)
        if subject == PROXY:
            (self._folder / "proxy.toml").write_text(
                f'[proxy]\nname = "benchmark"\nseparator = "__"\n[proxy.listen]\nhost = "127.0.0.1"\nport = {port}\n'
                f'[[backends]]\nname = "u0"\ntransport = "stdio"\n'
                f"command = {json.dumps(upstream[0])}\nargs = {json.dumps(upstream[1:])}\n"
            )
            return self._run([str(program(PROXY)), "--config", "proxy.toml"], port, "/")
        systems = [setup.system, *[STAND_IN] * (setup.upstreams - 1)]
        upstreams: list[dict[str, object]] = [
            {"name": f"u{number}", "command": upstream, "target": {"system": system, "environment": "production"}}
            for number, system in enumerate(systems)
        ]
        config: dict[str, object] = {"mode": "enforce", "upstreams": upstreams}
        if entry := ENTRIES.get(setup.system):
            (self._folder / "mappings").mkdir(exist_ok=True)
            (self._folder / "mappings" / f"{setup.system}.yaml").write_text(json.dumps({"tools": {"get_item": entry}}))
            config["mappings_dir"], upstreams[0]["inspect_sql"] = "mappings", setup.system == DATABASE
        if setup.rules:
            config |= {"profile": "workstation", "rules": [_rule(number) for number in range(setup.rules)]}
        variables = {}
        if setup.tls_core:
            variables["REEFLEX_CORE_URL"] = f"https://127.0.0.1:{self._core_tls_port}"
            variables["SSL_CERT_FILE"] = str(self._folder / "core.crt")
        if setup.waits_on:
            variables["REEFLEX_CORE_URL"] = setup.waits_on
            config |= {"approvals": {"wait": 30}, "rules": [{"name": "ask", "tools": ["u0__*"], "then": "hold"}]}
        if setup.sdk_upstream:
            # The SDK takes seconds to import.
            upstreams[0]["connect_timeout"] = 60
        if self._audit and subject == OURS:
            config["audit"] = {"path": "audit.jsonl"}
        (self._folder / "reeflex-mcp.yaml").write_text(json.dumps(config))
        transport = ["--transport", "streamable-http", "--port", str(port)] if setup.http else []
        return self._run([str(program(subject)), *transport], port, variables=variables)

    @contextmanager
    def _run(
        self, command: Sequence[str], port: int, path: str = "/mcp", variables: Mapping[str, str] | None = None
    ) -> Iterator[Running]:
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self._folder),
            "REEFLEX_CORE_URL": f"http://127.0.0.1:{self._core_port}",
            **(variables or {}),
        }
        log = self._folder / f"{port}.log"
        # Over HTTP nobody reads standard output, and an access log would fill a pipe.
        listens = str(port) in command or path == "/"
        with (
            log.open("wb") as output,
            subprocess.Popen(
                command,
                env=env,
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=output if listens else subprocess.PIPE,
                stderr=output,
            ) as process,
        ):
            try:
                yield Running(process, port, path)
            except OSError as error:
                error.add_note(log.read_text(errors="replace")[-2000:])
                raise
            finally:
                process.send_signal(self._end_signal)
