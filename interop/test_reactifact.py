"""reactifact behind the gateway, and in front of it."""

import json
import re

import pytest
from reactifact.mcp import mcp_http_tools, mcp_stdio_tools

from support import programs
from support.lab import upstream
from support.results import allowed, refused, text_of

SERVER = programs.server("reactifact_server")


@pytest.mark.parametrize("back", ["stdio", "http"])
async def test_as_an_upstream(lab, front, back):
    endpoint = SERVER if back == "stdio" else lab.start("notes", [*SERVER, "--http"]).url
    lab.configure(upstream("app", endpoint, "notes", "production"))
    async with lab.client(endpoint) as direct:
        failure = await direct.call_tool("get_note", {"name": "absent"})
        templates = (await direct.list_resource_templates()).resource_templates
    assert "there is no note called «absent»" in text_of(failure)

    async with lab.client(lab.gateway(front)) as client:
        relayed = await client.call_tool("app__get_note", {"name": "absent"})
        assert (relayed.is_error, relayed.content) == (True, failure.content)
        assert (await client.list_resource_templates()).resource_templates == templates
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["app__wipe_notes"].annotations.destructive_hint

        assert allowed(await client.call_tool("app__create_note", {"name": "n1", "text": "milk"})) == "kept n1"
        refused(await client.call_tool("app__wipe_notes", {}), "irreversible_systemic_prod")

        async def read(uri):
            (content,) = (await client.read_resource(uri)).contents
            assert content.uri == uri
            return json.loads(content.text)

        assert [note["id"] for note in await read("context://artifacts/Note")] == ["n1"]
        assert (await read("context://artifact/n1"))["data"] == {"text": "milk"}


async def test_as_a_client(lab, front):
    """Its client drops `_meta`, so the refusal's text must be enough to get a hold approved."""
    lab.env["AGENT_TOKEN"] = "agent-token"
    lab.configure(
        upstream("app", SERVER, "notes", "production", unclassified="hold"),
        clients=[{"token_env": "AGENT_TOKEN", "session_id": "agent:reactifact"}],
    )
    endpoint = lab.gateway(front)
    if front == "stdio":
        connection = mcp_stdio_tools(endpoint[0], endpoint[1:], env=lab.env)
    else:
        connection = mcp_http_tools(endpoint, headers={"Authorization": "Bearer agent-token"})

    async with connection as listed:
        create, get, wipe = listed
        assert [tool.name for tool in listed] == ["app__create_note", "app__get_note", "app__wipe_notes"]
        assert create.schema["required"] == ["name", "text"]
        assert wipe.destructive

        assert (await create.execute({"name": "n1", "text": "milk"})).text == "kept n1"
        refusal = (await wipe.execute({})).error
        assert (await get.execute({"name": "n1"})).text == "milk"

        lab.approve(re.search(r"hold_id=([\w-]+)", refusal)[1])
        assert (await wipe.execute({})).text == "wiped"
        assert "there is no note" in (await get.execute({"name": "n1"})).error
