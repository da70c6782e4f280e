"""The .mcpb bundle, which Claude Desktop installs as an extension. Its code and its questions are in dist/mcpb/."""

import json
import subprocess
import tempfile
from pathlib import Path

from . import licences, project
from .output import Executable, Output, as_json
from .targets import Target

_SOURCE = project.ROOT / "dist/mcpb"


def write(output: Output, target: Target, binary: Executable, mcpb: Path) -> None:
    manifest = json.loads((_SOURCE / "manifest.json").read_bytes())
    manifest |= {"version": project.VERSION, "license": project.LICENCE}
    manifest["compatibility"]["platforms"] = [target.system]
    files = {
        "manifest.json": as_json(manifest),
        **licences.files_for(target),
        **{script.name: script.read_bytes() for script in sorted(_SOURCE.glob("*.cjs"))},
        target.program: binary,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files.items():
            Path(folder, name).write_bytes(contents)
        subprocess.run([mcpb, "validate", Path(folder, "manifest.json")], check=True)
    output.write_zip(f"{project.COMMAND}-{project.VERSION}-{target.label}.mcpb", files)
