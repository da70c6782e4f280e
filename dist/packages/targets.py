"""The systems that we build for, and what each kind of package calls them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    rust: str
    system: str
    """Node's `process.platform`, which a bundle's manifest uses too."""
    cpu: str
    """Node's `process.arch`."""
    wheel: str
    """The wheel's platform tag, with a place for the oldest glibc or macOS that runs the binary."""

    @property
    def program(self) -> str:
        return "reeflex-mcp.exe" if self.system == "win32" else "reeflex-mcp"

    @property
    def label(self) -> str:
        """For the names of the files that people choose between."""
        system = {"darwin": "macos", "win32": "windows"}.get(self.system, self.system)
        return f"{system}-{self.cpu}"


TARGETS = {
    target.rust: target
    for target in (
        Target("x86_64-unknown-linux-gnu", "linux", "x64", "manylinux_{glibc}_x86_64"),
        Target("aarch64-unknown-linux-gnu", "linux", "arm64", "manylinux_{glibc}_aarch64"),
        Target("x86_64-pc-windows-gnu", "win32", "x64", "win_amd64"),
        Target("x86_64-apple-darwin", "darwin", "x64", "macosx_{macos}_x86_64"),
        Target("aarch64-apple-darwin", "darwin", "arm64", "macosx_{macos}_arm64"),
    )
}
