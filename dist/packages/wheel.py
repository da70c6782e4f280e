"""A wheel whose only script is the binary itself, so that no Python starts with the gateway."""

import base64
import hashlib

from . import licences, project
from .output import Executable, Output
from .targets import Target

_METADATA = f"""\
Metadata-Version: 2.4
Name: {project.DISTRIBUTION}
Version: {project.VERSION}
Summary: {project.DESCRIPTION}
License-Expression: {project.LICENCE}
License-File: LICENSE
License-File: {licences.NOTICES}

This package installs the `{project.COMMAND}` command. Begin with `{project.COMMAND} demo`.
"""


def write(output: Output, target: Target, binary: Executable, glibc: str, macos: str) -> None:
    tag = "py3-none-" + target.wheel.format(glibc=glibc, macos=macos).replace(".", "_")
    # Cargo's 1.0.0-rc.1 is Python's 1.0.0rc.1, and a hyphen would end that part of the file's name.
    stem = f"{project.DISTRIBUTION.replace('-', '_')}-{project.VERSION.replace('-', '')}"
    about = f"Wheel-Version: 1.0\nGenerator: dist/build\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        f"{stem}.data/scripts/{target.program}": binary,
        **{f"{stem}.dist-info/licenses/{name}": text for name, text in licences.files_for(target).items()},
        f"{stem}.dist-info/METADATA": _METADATA.encode(),
        f"{stem}.dist-info/WHEEL": about.encode(),
    }
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{path},sha256={_digest(contents)},{len(contents)}\n" for path, contents in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    output.write_zip(f"{stem}-{tag}.whl", files)


def _digest(contents: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
