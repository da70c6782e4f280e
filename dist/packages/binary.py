"""Looks inside a binary for what would make it unfit to hand to other people."""

import io
from collections.abc import Iterator
from pathlib import Path

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

from .project import ROOT
from .targets import Target

Version = tuple[int, ...]

_FIRST_BYTES = {"linux": b"\x7fELF", "win32": b"MZ", "darwin": b"\xcf\xfa\xed\xfe"}
_LIBRARIES_OF_GLIBC = ("ld-linux", "libc.so", "libdl.so", "libm.so", "libpthread.so", "librt.so", "libutil.so")


def parse_version(text: str) -> Version:
    return tuple(int(part) for part in text.split("."))


def is_for(target: Target, binary: bytes) -> bool:
    return binary.startswith(_FIRST_BYTES[target.system])


def glibc_needed(target: Target, binary: bytes) -> Version:
    """The newest version among its symbols, or nothing outside Linux."""
    if target.system != "linux":
        return ()
    sections = [part for part in ELFFile(io.BytesIO(binary)).iter_sections() if isinstance(part, GNUVerNeedSection)]
    names = [need.name for section in sections for _, needs in section.iter_versions() for need in needs]
    return max((parse_version(name.removeprefix("GLIBC_")) for name in names if name.startswith("GLIBC_2")), default=())


def faults(target: Target, binary: bytes, glibc: Version, cargo_home: Path) -> Iterator[str]:
    for folder in (cargo_home / "registry", ROOT / "src", ROOT / "target"):
        if bytes(folder) in binary:
            yield f"it names this machine's folder {folder}"
    if (needed := glibc_needed(target, binary)) > glibc:
        yield f"it needs glibc {'.'.join(map(str, needed))}"
    if target.system == "linux":
        for library in _libraries(binary):
            if not library.startswith((*_LIBRARIES_OF_GLIBC, "libgcc_s.so")):
                yield f"it needs {library}, which not every Linux has"


def _libraries(binary: bytes) -> list[str]:
    sections = [part for part in ELFFile(io.BytesIO(binary)).iter_sections() if isinstance(part, DynamicSection)]
    return [tag.needed for section in sections for tag in section.iter_tags("DT_NEEDED")]
