"""What can be checked of examples/deploy without a container engine. test_replicas.py runs its nginx config."""

import json
import re

import httpx
import kubernetes_validate
import yaml
from mcp.client.oauth import BearerAuth

from support import programs
from support.results import allowed

DEPLOY = programs.REPOSITORY / "examples/deploy"
MANIFESTS = [
    manifest
    for resource in yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / resource).read_text())
]


def test_the_manifests_match_the_kubernetes_schemas():
    assert {"Deployment", "NetworkPolicy"} <= {manifest["kind"] for manifest in MANIFESTS}
    for manifest in MANIFESTS:
        kubernetes_validate.validate(manifest, "1.34", strict=True)


async def test_the_images_command_serves_the_example_config_and_its_probes(lab):
    tools = lab.start("tools", [*programs.server("reactifact_server"), "--http"])
    lab.start_core()
    config = (DEPLOY / "reeflex-mcp.yaml").read_text()
    assert "http://tools:8000/mcp" in config
    lab.config.write_text(config.replace("http://tools:8000/mcp", tools.url))

    ours = {"/etc/reeflex-mcp/reeflex-mcp.yaml": str(lab.config), "0.0.0.0": "127.0.0.1"}
    words = json.loads(re.search(r"^CMD (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)[1])
    assert ours.keys() <= set(words)
    command = [str(programs.GATEWAY), *(ours.get(word, word) for word in words), "--port", "0"]
    gateway = lab.start("gateway", command, AGENT_TOKEN="agent-token", REEFLEX_MCP_ADMIN_TOKEN="admin-token")
    origin = gateway.wait_for(r"listening on (http://[\d.:]+)/mcp")[1]

    async with lab.client(f"{origin}/mcp", auth=BearerAuth("agent-token")) as client:
        allowed(await client.call_tool("tools__create_note", {"name": "n1", "text": "milk"}))

    (deployment,) = (manifest for manifest in MANIFESTS if manifest["kind"] == "Deployment")
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    probes = [container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")]
    with httpx.Client(base_url=origin, trust_env=False) as http:
        # The kubelet and Prometheus send no token, and give the pod's own address as the Host.
        for path in [*probes, "/metrics"]:
            assert http.get(path, headers={"Host": "192.0.2.7:8000"}).status_code == 200, path

        headers = {"Authorization": "Bearer agent-token", "Accept": "application/json, text/event-stream"}
        for host, accepted in (("gateway.reeflex.svc:8000", True), ("gateway:8080", True), ("another.example", False)):
            ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
            assert http.post("/mcp", json=ping, headers=headers | {"Host": host}).is_success == accepted, host
