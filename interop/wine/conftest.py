"""One scratch Windows for the whole run, with an empty home folder for each test."""

from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("wine.machine", "wine.gateway")

from .machine import Machine  # noqa: E402


@pytest.fixture(scope="session")
def booted(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Machine]:
    machine = Machine(tmp_path_factory.mktemp("wine"))
    try:
        machine.boot()
        yield machine
    finally:
        machine.shut_down()


@pytest.fixture
def pc(booted: Machine) -> Iterator[Machine]:
    booted.clear_home()
    yield booted
    booted.end_programs()
