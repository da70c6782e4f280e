"""Fixtures that every interop test can use."""

from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.database import Database, cluster  # noqa: E402
from support.issuer import Issuer  # noqa: E402
from support.lab import FRONTS, Lab  # noqa: E402
from support.web import json_server  # noqa: E402


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture
def lab(tmp_path: Path) -> Iterator[Lab]:
    lab = Lab(tmp_path)
    yield lab
    lab.close()


@pytest.fixture(params=FRONTS)
def front(request: pytest.FixtureRequest) -> str:
    """Runs the test once on each of the gateway's transports."""
    return str(request.param)


@pytest.fixture
def database(lab: Lab) -> Iterator[Database]:
    with cluster(lab) as database:
        yield database


@pytest.fixture
def issuer() -> Iterator[Issuer]:
    issuer = Issuer()
    with json_server(issuer.answer) as issuer.url:
        yield issuer
