"""Packs binaries in every way. `dist/build` runs this, and describes the arguments."""

import argparse
import sys
from pathlib import Path

from packages import archive, binary, bundle, npm, wheel
from packages.output import Executable, Output
from packages.targets import TARGETS, Target


def target_and_path(argument: str) -> tuple[Target, Path]:
    name, has_path, path = argument.partition("=")
    if name not in TARGETS:
        raise argparse.ArgumentTypeError(f"'{name}' is none of {', '.join(TARGETS)}")
    if has_path and not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"there is no file at '{path}'")
    return TARGETS[name], Path(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dist/build", usage="%(prog)s [--out FOLDER] [--trial] [TARGET[=BINARY]...]")
    parser.add_argument("binaries", metavar="TARGET", nargs="+", type=target_and_path)
    for flag in ("--out", "--mcpb", "--cargo-home"):
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("--glibc", type=binary.parse_version, required=True)
    parser.add_argument("--macos", required=True)
    parser.add_argument("--trial", action="store_true")
    parser.add_argument("--check-arguments", action="store_true")
    return parser.parse_args()


def read_checked(target: Target, path: Path, arguments: argparse.Namespace) -> Executable:
    contents = Executable(path.read_bytes())
    if not binary.is_for(target, contents):
        sys.exit(f"dist/build: {path} is not a program for {target.rust}")
    if not arguments.trial and (faults := list(binary.faults(target, contents, arguments.glibc, arguments.cargo_home))):
        hint = "let dist/build compile it, or pass --trial to test the packaging"
        sys.exit(f"dist/build: {path} is unfit for release: {'; '.join(faults)}\nhint: {hint}")
    return contents


def main() -> None:
    arguments = parse_arguments()
    if arguments.check_arguments:
        return
    binaries = {target: read_checked(target, path, arguments) for target, path in arguments.binaries}
    output = Output(arguments.out, compression=1 if arguments.trial else 9)
    output.clear()
    npm.write_launcher(output)
    for target, contents in binaries.items():
        # A trial's wheel still says truly which glibc it needs.
        glibc = max(arguments.glibc, binary.glibc_needed(target, contents))
        wheel.write(output, target, contents, ".".join(map(str, glibc)), arguments.macos)
        npm.write(output, target, contents)
        bundle.write(output, target, contents, arguments.mcpb)
        archive.write(output, target, contents)
    output.write_checksums()
    for path in output.packages():
        print(f"{path.stat().st_size / 1e6:6.1f} MB  {path}")


if __name__ == "__main__":
    main()
