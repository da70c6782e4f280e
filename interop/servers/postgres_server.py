"""Starts postgres-mcp, which needs Python 3.12 only for `typing.override`."""

import typing

from typing_extensions import override

vars(typing).setdefault("override", override)

from postgres_mcp import main  # noqa: E402

main()
