"""The official client over the gateway's own TLS, and a real browser from another origin."""

import socket

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from mcp.client.oauth import BearerAuth, ClientCredentialsAuth

from support.certificates import Authority
from support.console import browser_tab
from support.issuer import CLIENT_SECRET
from support.ledger import Ledger
from support.process import free_port
from support.results import allowed
from support.web import json_server

# What a client in a web page does: it is challenged, finds the issuer, opens a session, calls, and ends the session.
WEB_CLIENT = """async ([url, token]) => {
  const headers = {"Content-Type": "application/json", "MCP-Protocol-Version": "2025-11-25"};
  const post = (method, params) =>
    fetch(url, {method: "POST", headers, body: JSON.stringify({jsonrpc: "2.0", id: 1, method, params})});
  const hello = {protocolVersion: "2025-11-25", capabilities: {}, clientInfo: {name: "page", version: "1"}};
  const challenge = (await post("initialize", hello)).headers.get("WWW-Authenticate");
  const metadata = await (await fetch(challenge.match(/resource_metadata="(.*?)"/)[1], {headers})).json();
  headers.Authorization = `Bearer ${token}`;
  headers["Mcp-Session-Id"] = (await post("initialize", hello)).headers.get("Mcp-Session-Id");
  const called = await post("tools/call", {name: "ledger__write", arguments: {entry: "from a page"}});
  const ended = await fetch(url, {method: "DELETE", headers});
  return [metadata.scopes_supported, (await called.json()).result.content[0].text, ended.status];
}"""


def trusting(issuer, audience, **more):
    return {"issuer": issuer.url, "audience": audience, "jwks_url": f"{issuer.url}/keys", "scopes": ["mcp"], **more}


def install(lab, pair):
    for name, text in zip(("tls.crt", "tls.key"), pair, strict=True):
        (lab.folder / name).write_bytes(text)


def trust(lab, monkeypatch, authority):
    (lab.folder / "root.pem").write_bytes(authority.root)
    monkeypatch.setenv("SSL_CERT_FILE", str(lab.folder / "root.pem"))


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_client_signs_in_over_tls_and_outlasts_a_renewal(lab, issuer, monkeypatch, mode):
    ledger, port, first, second = Ledger(lab), free_port(), Authority(), Authority()
    url = f"https://127.0.0.1:{port}/mcp"
    tls = {"cert": "tls.crt", "key": "tls.key"}
    ledger.configure(service={"tls": tls, "resource": url, "jwt": trusting(issuer, url, name_claim="sub")})
    install(lab, first.issue())
    trust(lab, monkeypatch, first)
    gateway = lab.start_gateway(port)
    assert gateway.url == url

    auth = ClientCredentialsAuth(url, issuer=issuer.url, client_id="agent", client_secret=CLIENT_SECRET, scopes=["mcp"])
    async with lab.client(url, auth=auth, mode=mode) as client:
        allowed(await client.call_tool("ledger__write", {"entry": "first"}))
    install(lab, second.issue(rsa.generate_private_key(public_exponent=65537, key_size=2048)))
    trust(lab, monkeypatch, second)

    def has_renewed():
        socket.create_connection(("127.0.0.1", port)).close()
        return "now serving the certificate" in gateway.output()

    gateway.wait_until(has_renewed)
    async with lab.client(url, auth=auth, mode=mode) as client:
        allowed(await client.call_tool("ledger__write", {"entry": "second"}))
    assert ledger.entries() == ["first", "second"]
    assert issuer.granted == ["agent"]


async def test_a_client_is_shown_its_groups_tools(lab, issuer):
    ledger, jwt = Ledger(lab), trusting(issuer, "gateway", groups_claim="realm_access.roles")
    ledger.configure(service={"jwt": [jwt], "groups": {"clerks": {"tools": {"allow": ["ledger__write"]}}}})
    token = issuer.token(sub="ada", aud="gateway", scope="mcp", realm_access={"roles": ["clerks"]})
    async with lab.client(lab.start_gateway().url, auth=BearerAuth(token)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["ledger__write"]


async def test_a_web_page_on_another_origin_is_a_client(lab, issuer):
    ledger = Ledger(lab)
    ledger.configure(service={"jwt": trusting(issuer, "gateway")})
    url, token = lab.start_gateway().url, issuer.token(sub="ada", aud="gateway", scope="mcp")
    with json_server(lambda _: (200, {})) as origin:
        async with browser_tab() as page:
            await page.goto(origin)
            assert await page.evaluate(WEB_CLIENT, [url, token]) == [["mcp"], "from a page", 200]
    assert ledger.entries() == ["from a page"]
