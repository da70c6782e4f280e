"""A plain archive of one folder, with the binary and the licence."""

from . import project
from .output import Executable, Output
from .targets import Target


def write(output: Output, target: Target, binary: Executable) -> None:
    folder = f"{project.COMMAND}-{project.VERSION}-{target.label}"
    files = {f"{folder}/{target.program}": binary, f"{folder}/LICENSE": project.LICENCE_TEXT}
    if target.system == "win32":
        output.write_zip(f"{folder}.zip", files)
    else:
        output.write_tar(f"{folder}.tar.gz", files)
