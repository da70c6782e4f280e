"""A plain archive of one folder, with the binary and the licences."""

from . import licences, project
from .output import Executable, Output
from .targets import Target


def write(output: Output, target: Target, binary: Executable) -> None:
    folder = f"{project.COMMAND}-{project.VERSION}-{target.label}"
    files = {f"{folder}/{name}": data for name, data in {target.program: binary, **licences.files_for(target)}.items()}
    if target.system == "win32":
        output.write_zip(f"{folder}.zip", files)
    else:
        output.write_tar(f"{folder}.tar.gz", files)
