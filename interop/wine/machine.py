"""A Wine prefix, with the gateway and Node installed in it as on a user's PC."""

import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path, PureWindowsPath
from typing import Any

from .gateway import Gateway

HERE = Path(__file__).parent
CACHE = Path(os.environ["REEFLEX_INTEROP_DIR"])
# The space and the accent are in every path that the tests use.
USER = "Zoë Lovelace"
GATEWAY = r"C:\Program Files\Reeflex\reeflex-mcp.exe"
NODE = r"C:\Program Files\nodejs\node.exe"
SERVER = r"C:\tools\server.cjs"
PATIENCE_SECONDS = 120


class Machine:
    def __init__(self, folder: Path) -> None:
        self.prefix = folder / "prefix"
        self.drive = self.prefix / "drive_c"
        self.home = self.drive / "users" / USER
        self.project = self.drive / "dev/app"
        self.logs = folder / "logs"
        self.logs.mkdir()
        self._programs: list[subprocess.Popen[bytes]] = []
        self._env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": USER,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "WINEPATH": r"C:\Program Files\nodejs",
            "REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT": str(PATIENCE_SECONDS),
        }

    def boot(self) -> None:
        self.prefix.mkdir()
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "wineboot", "--init")
        self._quietly("wine", "winecfg", "-v", "win10")
        library = self.drive / "windows/system32/bcryptprimitives.dll"
        if not library.exists():
            self._quietly("x86_64-w64-mingw32-gcc", "-shared", "-o", str(library), str(HERE / "process_prng.c"))
        self.on_linux(GATEWAY).parent.mkdir()
        shutil.copy(os.environ["REEFLEX_MCP_EXE"], self.on_linux(GATEWAY))
        self.on_linux(NODE).parent.symlink_to(CACHE / "windows-node")
        shutil.copytree(HERE / "programs", self.drive / "tools")
        (self.drive / "tools/node_modules").symlink_to(CACHE / "node/node_modules")

    def shut_down(self) -> None:
        """It ends only the programs of this prefix."""
        subprocess.run(["wineserver", "--kill"], env=self._env, check=False)
        self._quietly("wineserver", "--wait")
        shutil.rmtree(self.prefix)

    def _quietly(self, *command: str) -> None:
        """Wine's services outlive the command that starts them, and would keep a pipe open."""
        with (self.logs / "boot.log").open("ab") as log:
            subprocess.run(command, env=self._env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=True)

    def clear_home(self) -> None:
        for folder in (self.home, self.project):
            shutil.rmtree(folder, ignore_errors=True)
        for folder in (self.project, self.home / "Temp", self.home / "AppData/Local", self.home / "AppData/Roaming"):
            folder.mkdir(parents=True)

    def end_programs(self) -> None:
        while self._programs:
            with self._programs.pop() as program:
                program.kill()

    def on_windows(self, path: Path) -> str:
        return str(PureWindowsPath("C:/", path.relative_to(self.drive)))

    def on_linux(self, path: str) -> Path:
        return self.drive.joinpath(*PureWindowsPath(path).parts[1:])

    def start(self, *command: str, **streams: Any) -> subprocess.Popen[bytes]:
        program = subprocess.Popen(["wine", *command], env=self._env, cwd=self.project, **streams)
        self._programs.append(program)
        return program

    def run_program(self, *command: str, status: int = 0) -> str:
        """Gives its stdout, and its stderr too if it is to fail. They are files, since Node takes no pipe of Linux."""
        output, errors = self.logs / "stdout", self.logs / "stderr"
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            ended = self.start(*command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr).wait(PATIENCE_SECONDS)
        assert ended == status, output.read_text() + errors.read_text()
        return output.read_text() + (errors.read_text() if status else "")

    def run(self, *arguments: str, status: int = 0) -> str:
        return self.run_program(GATEWAY, *arguments, status=status)

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def serve(self, *arguments: str) -> Gateway:
        log = self.logs / f"gateway-{uuid.uuid4()}.log"
        with log.open("wb") as stderr:
            process = self.start(GATEWAY, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)
        return Gateway(process, log)

    def call_as_a_desktop_client(self, entry: dict[str, Any], tool: str, **arguments: Any) -> Any:
        """Starts `entry` with the official TypeScript SDK, which gives a server only a dozen variables."""
        order = self.logs / "order.json"
        order.write_text(json.dumps({"entry": entry, "call": {"name": tool, "arguments": arguments}}))
        return json.loads(self.run_program(NODE, r"C:\tools\client.cjs", f"Z:{order}"))

    def configure(self, upstream: dict[str, Any] | None = None, **settings: Any) -> None:
        """Writes the project's config, whose one upstream is `programs/server.cjs` unless `upstream` says otherwise."""
        usual = {"name": "pc", "command": ["node", SERVER], "target": {"system": "pc", "environment": "production"}}
        config = {"mode": "enforce", "core": "local", "upstreams": [usual | (upstream or {})], **settings}
        lines = [f"{key}: {json.dumps(value)}" for key, value in config.items()]
        (self.project / "reeflex-mcp.yaml").write_text("\n".join([*lines, ""]), newline="\r\n")

    def received(self) -> list[str]:
        """The tools whose calls have reached `programs/server.cjs`."""
        log = self.home / "received.log"
        return log.read_text().split() if log.exists() else []
