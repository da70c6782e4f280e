"""What every package says about the project. All but the distribution's name comes from Cargo.toml."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]

COMMAND: str = _PACKAGE["name"]
# On PyPI the command's own name is the Python gateway's, so an upgrade of a wheel by that name would install it.
DISTRIBUTION = f"{COMMAND}-bin"
VERSION: str = _PACKAGE["version"]
DESCRIPTION: str = _PACKAGE["description"]
LICENCE: str = _PACKAGE["license"]
LICENCE_TEXT = (ROOT / "LICENSE").read_bytes()
