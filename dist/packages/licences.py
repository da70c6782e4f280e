"""The licence files that go with a binary: our own, and the notices of the crates that are compiled into it."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from . import project
from .targets import Target

NOTICES = "THIRD-PARTY-NOTICES"
_NOTICE_FILE = re.compile(r"licen[cs]e|unlicense|copying|copyright|notice", re.IGNORECASE)
_INTRODUCTION = f"""\
{project.COMMAND} contains Rust's standard library (MIT OR Apache-2.0) and the crates below. The source of each crate is at
https://crates.io/crates/NAME/VERSION. After the list come the licence files that the crates ship, each text once."""


@cache
def files_for(target: Target) -> dict[str, bytes]:
    listing, shipped_by = [], dict[str, list[str]]()
    for crate in _crates_in(target):
        name, folder = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent
        listing.append(f"{name}: {crate['license']}")
        # Bundled C code has its licence in a folder of its own.
        for file in sorted(folder.rglob("*")):
            if file.is_file() and _NOTICE_FILE.match(file.name):
                text = file.read_text(encoding="utf-8", errors="replace").strip()
                shipped_by.setdefault(text, []).append(f"{name}: {file.relative_to(folder).as_posix()}")
    texts = ["\n".join(["=" * 80, *files, "", text]) for text, files in shipped_by.items()]
    notices = "\n\n".join([_INTRODUCTION, "\n".join(listing), *texts]) + "\n"
    return {"LICENSE": project.LICENCE_TEXT, NOTICES: notices.encode()}


def _crates_in(target: Target) -> list[dict[str, Any]]:
    # `cargo metadata` also lists what only the tests, the macros and the build scripts use.
    tree = _cargo("tree", "--target", target.rust, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(_cargo("metadata", "--format-version", "1", "--filter-platform", target.rust))["packages"]
    return [crate for crate in crates if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def _cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.run(command, cwd=project.ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
