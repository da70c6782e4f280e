"""The npm launcher, and a package with the binary for each platform.

The launcher does not list those packages as dependencies. We hold no name on the registry, so npm would fetch whatever
a stranger had published under them. People install both files instead.
"""

from collections.abc import Mapping

from . import licences, project
from .output import Executable, Output, as_json
from .targets import Target


def write_launcher(output: Output) -> None:
    script = Executable((project.ROOT / "dist/npm/launcher.cjs").read_bytes())
    fields = {"bin": {project.COMMAND: "launcher.cjs"}, "engines": {"node": ">=18"}}
    _write(output, project.DISTRIBUTION, fields, {"LICENSE": project.LICENCE_TEXT, "launcher.cjs": script})


def write(output: Output, target: Target, binary: Executable) -> None:
    fields = {"os": [target.system], "cpu": [target.cpu], "preferUnplugged": True}
    libc = {"libc": ["glibc"]} if target.system == "linux" else {}
    files = {**licences.files_for(target), f"bin/{target.program}": binary}
    _write(output, f"{project.DISTRIBUTION}-{target.label}", fields | libc, files)


def _write(output: Output, name: str, fields: Mapping[str, object], files: Mapping[str, bytes]) -> None:
    about = {"name": name, "version": project.VERSION, "description": project.DESCRIPTION, "license": project.LICENCE}
    files = {"package.json": as_json({**about, "private": True, **fields}), **files}
    output.write_tar(f"{name}-{project.VERSION}.tgz", {f"package/{path}": data for path, data in files.items()})
