"""OAuth on both sides of the gateway, against an issuer that the test runs."""

import time

import anyio
import httpx
import pytest
from mcp.client.oauth import BearerAuth
from reactifact.mcp import mcp_http_tools, oauth_client_credentials

from support.issuer import CLIENT_SECRET, Issuer
from support.lab import PATIENCE_SECONDS
from support.ledger import Ledger
from support.process import free_port
from support.results import allowed, held


@pytest.fixture
def ledger(lab):
    return Ledger(lab)


@pytest.fixture
def url(lab, issuer, ledger):
    """A gateway that accepts the issuer's tokens. Its own URL is their audience."""
    port = free_port()
    audience = f"http://127.0.0.1:{port}/mcp"
    jwt = {"issuer": issuer.url, "audience": audience, "jwks_url": f"{issuer.url}/keys"}
    ledger.configure(service={"jwt": jwt, "stateless": True})
    return lab.start_gateway(port).url


def post_write(url, token):
    call = {"name": "ledger__write", "arguments": {"entry": "raw"}}
    headers = {"Accept": "application/json, text/event-stream", "Authorization": f"Bearer {token}"}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    return httpx.post(url, json=message, headers=headers, trust_env=False, timeout=PATIENCE_SECONDS)


async def test_a_client_finds_the_issuer_from_the_challenge_and_gets_in(issuer, ledger, url):
    auth = oauth_client_credentials(url, client_id="agent", client_secret=CLIENT_SECRET, issuer=issuer.url)
    async with mcp_http_tools(url, auth=auth) as (write, *_):
        assert (await write.execute({"entry": "first"})).text == "first"
    assert issuer.granted == ["agent"]
    assert ledger.entries() == ["first"]


def test_bad_tokens_are_challenged(issuer, ledger, url):
    for token in (
        issuer.token(sub="agent", aud="https://another.example/mcp"),
        issuer.token(sub="agent", aud=url, iss="https://another.example"),
        issuer.token(sub="agent", aud=url, exp=int(time.time()) - 3600),
        Issuer().token(sub="agent", aud=url, iss=issuer.url),
    ):
        reply = post_write(url, token)
        assert reply.status_code == 401
        assert "resource_metadata=" in reply.headers["WWW-Authenticate"]
    assert ledger.entries() == []
    assert post_write(url, issuer.token(sub="agent", aud=url)).status_code == 200
    assert ledger.entries() == ["raw"]


async def test_an_approval_follows_its_subject_across_a_key_rotation(lab, issuer, ledger, url):
    async def close_books(subject):
        async with lab.client(url, auth=BearerAuth(issuer.token(sub=subject, aud=url))) as client:
            return await client.call_tool("ledger__close_books", {"entry": "closing"})

    lab.approve(held(await close_books("agent")))
    issuer.rotate_key()
    # The gateway may limit how often an unknown key makes it fetch the set again.
    with anyio.fail_after(PATIENCE_SECONDS):
        while post_write(url, issuer.token(sub="agent", aud=url)).status_code == 401:
            await anyio.sleep(0.2)
    held(await close_books("another-agent"))
    assert "closing" not in ledger.entries()
    assert allowed(await close_books("agent")) == "closing"


@pytest.fixture
def protected(lab, issuer):
    """An upstream that wants a token, which the gateway must get from the issuer."""
    ledger = Ledger(lab, "--issuer", issuer.url)
    lab.env["LEDGER_SECRET"] = CLIENT_SECRET
    oauth = {"issuer": issuer.url, "client_id": "gateway", "client_secret_env": "LEDGER_SECRET", "scopes": ["ledger"]}
    ledger.configure(auth={"oauth": oauth})
    return ledger


async def test_the_gateway_keeps_its_token_for_an_upstream(lab, issuer, protected):
    async with lab.client(lab.gateway("stdio")) as client:
        for entry in "abc":
            allowed(await client.call_tool("ledger__write", {"entry": entry}))
    assert protected.entries() == list("abc")
    assert issuer.granted == ["gateway"]


async def test_the_gateway_renews_a_token_that_has_expired(lab, issuer, protected):
    issuer.lifetime = 5
    async with lab.client(lab.gateway("stdio")) as client:
        allowed(await client.call_tool("ledger__write", {"entry": "before"}))
        await anyio.sleep(issuer.lifetime)
        allowed(await client.call_tool("ledger__write", {"entry": "after"}))
    assert protected.entries() == ["before", "after"]
    assert len(issuer.granted) > 1
