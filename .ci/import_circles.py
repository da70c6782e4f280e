"""Fails if files under src/ import each other in a circle.

An import counts against the file that defines the item, so a `mod.rs` that only passes items on is in no circle.
Test code is left out.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ItemPath = tuple[str, ...]
SOURCE = Path(__file__).parent.parent / "src"
TEST_FILES = {"tests", "properties", "corpus", "manual"}
COMMENT_OR_STRING = re.compile(r'//[^\n]*|r(#+)".*?"\1|\'(?:\\.|[^\\\'])\'|"(?:\\.|[^\\"])*"', re.DOTALL)
USE = re.compile(r"\b(pub(?:\([^)]*\))? )?use ([\w:{},*\s]+);")
WRITTEN_PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


@dataclass
class Module:
    file: Path
    # What each imported name stands for, as it was written.
    names: dict[str, ItemPath] = field(default_factory=dict)
    mentions: list[ItemPath] = field(default_factory=list)


def expand(tree: str) -> Iterator[tuple[str, ItemPath]]:
    """Each name that a `use` tree brings in, with its path."""
    prefixes: list[ItemPath] = [()]
    for text, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        written, _, alias = text.strip().partition(" as ")
        path = prefixes[-1] + tuple(part for part in written.split("::") if part)
        if mark == "{":
            prefixes.append(path)
            continue
        if written:
            path = path[:-1] if path[-1] in ("self", "*") else path
            yield alias or path[-1], path
        if mark == "}":
            prefixes.pop()


def read(file: Path) -> Module:
    code = COMMENT_OR_STRING.sub("", file.read_text()).partition("#[cfg(test)]\nmod tests {")[0]
    body = re.sub(r"pub\(in [^)]*\)", "", USE.sub("", code))
    module = Module(file, mentions=[tuple(path.split("::")) for path in WRITTEN_PATH.findall(body)])
    for passed_on, tree in USE.findall(code):
        for name, path in expand(tree):
            module.names[name] = path
            if not passed_on or re.search(rf"(?<!mod )\b{name}\b", body):
                module.mentions.append(path)
    return module


def defining_module(modules: dict[ItemPath, Module], start: ItemPath, path: ItemPath) -> ItemPath:
    """Follows `path` from the module `start`. A path into another crate stays at `start`."""
    at = start
    for index, part in enumerate(path):
        if part in ("crate", "super", "self"):
            at = {"crate": (), "super": at[:-1], "self": at}[part]
        elif (*at, part) in modules:
            at = (*at, part)
        elif (imported := modules[at].names.get(part)) and (imported[0] != part):
            return defining_module(modules, at, imported + path[index + 1 :])
        else:
            break
    return at


def main() -> int:
    modules: dict[ItemPath, Module] = {}
    for file in SOURCE.rglob("*.rs"):
        parts = file.relative_to(SOURCE).with_suffix("").parts
        if parts != ("main",) and TEST_FILES.isdisjoint(parts):
            modules[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = read(file)
    imports = {
        name: {defining_module(modules, name, path) for path in module.mentions} - {name}
        for name, module in modules.items()
    }
    circles = 0
    while True:
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            print(" imports ".join(str(modules[name].file.relative_to(SOURCE)) for name in circle))
            imports[circle[0]].discard(circle[1])
            circles += 1
        else:
            print(f"{circles} circle(s) among {len(modules)} files")
            return int(circles > 0)


if __name__ == "__main__":
    sys.exit(main())
