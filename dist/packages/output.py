"""Writes archives that hold no owner and no date, so that the same binary always gives the same package."""

import gzip
import hashlib
import io
import json
import stat
import tarfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .project import COMMAND

# 1980-01-01, the first day that a zip file can state.
_DATE = 315532800
_OUR_FILES = [f"{COMMAND}-*.{end}" for end in ("tgz", "tar.gz", "zip", "mcpb")] + ["reeflex_mcp_*.whl"]


class Executable(bytes):
    """The contents of a file that may be run."""


def as_json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def _mode(contents: bytes) -> int:
    return 0o755 if isinstance(contents, Executable) else 0o644


@dataclass(frozen=True)
class Output:
    folder: Path
    compression: int

    def packages(self) -> list[Path]:
        return sorted(path for pattern in _OUR_FILES for path in self.folder.glob(pattern) if path.is_file())

    def clear(self) -> None:
        """Removes the packages of an earlier run, and nothing else."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in [*self.packages(), self.folder / "SHA256SUMS"]:
            path.unlink(missing_ok=True)

    def write_zip(self, name: str, files: Mapping[str, bytes]) -> None:
        with zipfile.ZipFile(self.folder / name, "w") as archive:
            for path, contents in files.items():
                entry = zipfile.ZipInfo(path)
                entry.external_attr = (stat.S_IFREG | _mode(contents)) << 16
                archive.writestr(entry, contents, zipfile.ZIP_DEFLATED, self.compression)

    def write_tar(self, name: str, files: Mapping[str, bytes]) -> None:
        with (
            gzip.GzipFile(self.folder / name, "wb", self.compression, mtime=0) as compressed,
            tarfile.open(fileobj=compressed, mode="w") as archive,
        ):
            for path, contents in files.items():
                entry = tarfile.TarInfo(path)
                entry.size, entry.mode, entry.mtime = len(contents), _mode(contents), _DATE
                archive.addfile(entry, io.BytesIO(contents))

    def write_checksums(self) -> None:
        lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in self.packages()]
        (self.folder / "SHA256SUMS").write_text("".join(lines))
