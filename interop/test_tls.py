"""An HTTPS upstream whose certificate chains to a company's own root."""

import ipaddress
import json
import ssl
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.lab import upstream
from support.process import PATIENCE_SECONDS
from support.results import allowed
from support.web import json_server

PEM = serialization.Encoding.PEM
RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": [{"name": "get_item", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "over TLS"}]},
}


def answer(request):
    message = json.loads(request.body)
    if "id" not in message:
        return 202, None
    return 200, {"jsonrpc": "2.0", "id": message["id"], "result": RESULTS[message["method"]]}


def certificate(subject, key, signer, extension):
    now = datetime.now(UTC)
    names = [x509.Name.from_rfc4514_string(f"CN={name}") for name in ("Company root", subject)]
    validity = (now - timedelta(days=1), now + timedelta(days=1))
    builder = x509.CertificateBuilder(*names, key.public_key(), x509.random_serial_number(), *validity)
    return builder.add_extension(extension, critical=False).sign(signer, hashes.SHA256()).public_bytes(PEM)


@pytest.fixture
def root(lab):
    """Configures the upstream, and gives the file of its root."""
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    root, identity = lab.folder / "roots/company.pem", lab.folder / "server.pem"
    root.parent.mkdir()
    root.write_bytes(certificate("Company root", root_key, root_key, x509.BasicConstraints(ca=True, path_length=0)))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    identity.write_bytes(private + certificate("server", key, root_key, address))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(identity)
    with json_server(answer, tls) as url:
        lab.configure(upstream("up", url, "up", "dev"))
        yield root


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
async def test_a_named_root_is_trusted(lab, root, variable):
    lab.env[variable] = str(root if variable == "SSL_CERT_FILE" else root.parent)
    async with lab.client(lab.gateway("stdio")) as client:
        assert allowed(await client.call_tool("up__get_item", {})) == "over TLS"


@pytest.mark.usefixtures("root")
@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({}, "invalid peer certificate: UnknownIssuer"),
        ({"REEFLEX_VERIFY_SSL": "off"}, "invalid peer certificate: UnknownIssuer"),
        ({"SSL_CERT_FILE": "missing.pem"}, "SSL_CERT_FILE names missing.pem"),
    ],
)
def test_a_failure_prints_its_cause(lab, env, cause):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": PATIENCE_SECONDS}
    done = subprocess.run(lab.gateway_command(), env=lab.env | env, cwd=lab.folder, check=False, **options)
    assert done.returncode == 1
    assert cause in done.stderr
