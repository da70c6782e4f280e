"""The official Python client drives the official filesystem server through the gateway."""

import pytest

from support import programs
from support.lab import upstream
from support.results import allowed, held, refused, text_of


@pytest.fixture
def files(lab):
    """A folder behind the gateway, where writing in `vault` is denied and writing in `published` is held."""
    folder = lab.folder / "files"
    for name in ("vault", "published"):
        (folder / name).mkdir(parents=True)
        (folder / name / "page.txt").write_text("original")
    axes = {"reversibility": "irreversible", "blast_radius": "single", "externality": "internal"}
    write_file = {
        "verb": "create",
        "axes": axes,
        "when": [
            {"arg": "path", "matches": "**/vault/**", "axes": {"blast_radius": "systemic"}},
            {"arg": "path", "matches": "**/published/**", "axes": {"blast_radius": "broad"}},
        ],
    }
    lab.write_mapping("site", {"tools": {"write_file": write_file}})
    return folder


def configure(lab, files, system, **settings):
    command = [*programs.node("mcp-server-filesystem"), str(files)]
    lab.configure(upstream("fs", command, system, "production"), mappings_dir="mappings", **settings)


@pytest.mark.parametrize("protocol", ["legacy", "2026-07-28"])
async def test_calls_are_allowed_denied_and_held(lab, files, front, protocol):
    configure(lab, files, "site")
    vault, published = files / "vault/page.txt", files / "published/page.txt"
    async with lab.client(lab.gateway(front), mode=protocol) as client:

        async def write(path, content):
            return await client.call_tool("fs__write_file", {"path": str(path), "content": content})

        assert allowed(await client.call_tool("fs__read_text_file", {"path": str(vault)})) == "original"
        allowed(await write(files / "note.txt", "héllo"))
        assert (files / "note.txt").read_text() == "héllo"

        refused(await write(vault, "changed"), "irreversible_systemic_prod")
        assert vault.read_text() == "original"

        hold = held(await write(published, "approved"))
        assert held(await write(published, "approved")) == hold
        lab.approve(hold)
        assert held(await write(published, "something else")) != hold
        assert published.read_text() == "original"

        ran = await write(published, "approved")
        allowed(ran)
        assert ran.meta["parent_decision_id"]
        assert published.read_text() == "approved"

        published.write_text("edited since")
        assert held(await write(published, "approved")) != hold
        assert published.read_text() == "edited since"


async def test_an_approval_on_a_remote_core_outlives_the_gateway(lab, files):
    configure(lab, files, "site")
    lab.start_core()
    page = files / "published/page.txt"
    call = ("fs__write_file", {"path": str(page), "content": "approved"})
    async with lab.client(lab.gateway("stdio")) as client:
        hold = held(await client.call_tool(*call))
    lab.approve(hold)
    assert page.read_text() == "original"
    async with lab.client(lab.gateway("stdio")) as client:
        allowed(await client.call_tool(*call))
    assert page.read_text() == "approved"


async def test_the_starter_mapping_allows_everyday_work_until_core_goes_down(lab, files, front):
    configure(lab, files, "filesystem")
    core = lab.start_core()
    note, moved = files / "note.txt", files / "moved.txt"
    async with lab.client(lab.gateway(front)) as client:
        allowed(await client.call_tool("fs__write_file", {"path": str(note), "content": "first"}))
        allowed(await client.call_tool("fs__move_file", {"source": str(note), "destination": str(moved)}))
        assert "moved.txt" in allowed(await client.call_tool("fs__directory_tree", {"path": str(files)}))
        core.stop()
        refused(await client.call_tool("fs__write_file", {"path": str(moved), "content": "second"}), "failing closed")
    assert moved.read_text() == "first"


async def test_observe_blocks_nothing_with_core_up_or_down(lab, files, front):
    configure(lab, files, "site", mode="observe")
    core = lab.start_core()
    page = files / "vault/page.txt"
    async with lab.client(lab.gateway(front)) as client:
        for content in ("core is up", "core is down"):
            result = await client.call_tool("fs__write_file", {"path": str(page), "content": content})
            assert not result.is_error, text_of(result)
            assert page.read_text() == content
            core.stop()
