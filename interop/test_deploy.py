"""What can be checked of examples/deploy without a container engine. Other tests run its nginx configs."""

import json
import re

import httpx
import kubernetes_validate
import yaml
from mcp.client.oauth import BearerAuth

from support import programs
from support.results import allowed, refused

DEPLOY = programs.REPOSITORY / "examples/deploy"
CONFIG = (DEPLOY / "reeflex-mcp.yaml").read_text()
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
ISSUER = "https://id.example"
MANIFESTS = [
    manifest
    for resource in yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / resource).read_text())
]


def test_the_manifests_match_the_kubernetes_schemas():
    assert {"Deployment", "NetworkPolicy"} <= {manifest["kind"] for manifest in MANIFESTS}
    for manifest in MANIFESTS:
        kubernetes_validate.validate(manifest, "1.34", strict=True)


def pod_of(name):
    (deployment,) = (it for it in MANIFESTS if (it["kind"], it["metadata"]["name"]) == ("Deployment", name))
    return deployment["spec"]["template"]["spec"]


def test_a_drain_fits_the_grace_periods():
    needed = max(upstream["call_timeout"] for upstream in yaml.safe_load(CONFIG)["upstreams"]) + 50
    pod = pod_of("gateway")
    pause = int(pod["containers"][0]["lifecycle"]["preStop"]["exec"]["command"][1])
    assert pod["terminationGracePeriodSeconds"] >= pause + needed
    assert int(COMPOSE["gateway-1"]["stop_grace_period"].removesuffix("s")) >= needed


def start_as_deployed(lab, name, words):
    """Starts the binary with a container's words and variables, on loopback, and gives its origin."""
    (container,) = pod_of(name)["containers"]
    service = COMPOSE.get(f"{name}-1", COMPOSE[name])
    assert {variable["name"] for variable in container["env"]} == service["environment"].keys()
    assert container.get("args") == service.get("command")
    secrets = {variable["name"]: variable["valueFrom"]["secretKeyRef"] for variable in container["env"]}
    env = {name: lab.secrets[secret["key"]] for name, secret in secrets.items() if not secret.get("optional")}
    ours = {"/etc/reeflex-mcp/reeflex-mcp.yaml": str(lab.config), "0.0.0.0": "127.0.0.1", "8790": "0"}
    words = [ours.get(word, word) for word in words or container["args"]]
    process = lab.start(name, [str(programs.GATEWAY), *words, *([] if "--port" in words else ["--port", "0"])], **env)
    origin = process.wait_for(r"listening on (http://[\d.]+:\d+)")[1]
    probes = [probe["httpGet"]["path"] for key, probe in container.items() if "Probe" in key and "httpGet" in probe]
    for path in probes:
        # The kubelet sends no token, and gives the pod's own address as the Host.
        assert httpx.get(origin + path, headers={"Host": "192.0.2.7"}, trust_env=False).status_code == 200, path
    return process, origin


async def test_the_containers_commands_serve_the_example_config(lab, database, issuer):
    keys = json.loads(lab.run("audit", "keygen", "--json"))
    tokens = ("AGENT_TOKEN", "CORE_TOKEN", "ADMIN_TOKEN", "CONSOLE_TOKEN", "CONSOLE_SECRET")
    lab.secrets = {name: name.lower() for name in tokens}
    lab.secrets |= {"AUDIT_KEY": keys["signing_key"], "DATABASE_URL": database.url}
    tools = lab.start("tools", [*programs.server("reactifact_server"), "--http"])
    lab.config.write_text(CONFIG)
    _, core = start_as_deployed(lab, "core", None)
    config = CONFIG
    for theirs, ours in {"http://tools:8000/mcp": tools.url, "http://core:8080": core, ISSUER: issuer.url}.items():
        assert theirs in config
        config = config.replace(theirs, ours)
    lab.config.write_text(config)
    start_as_deployed(lab, "console", None)
    words = json.loads(re.search(r"^CMD (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)[1])
    gateway, origin = start_as_deployed(lab, "gateway", words)

    def token(scope, group):
        return issuer.token(sub="1", aud="reeflex-gateway", email="eve@example.com", scope=scope, groups=[group])

    for number, bearer in enumerate(["agent_token", token("mcp", "engineers")]):
        async with lab.client(f"{origin}/mcp", auth=BearerAuth(bearer)) as client:
            allowed(await client.call_tool("tools__create_note", {"name": f"n{number}", "text": "milk"}))
    async with lab.client(f"{origin}/mcp", auth=BearerAuth(token("mcp", "interns"))) as client:
        refused(await client.call_tool("tools__create_note", {"name": "n3", "text": "milk"}), "unknown tool")

    with httpx.Client(base_url=origin, trust_env=False) as http:
        for bearer, host, status in [
            ("agent_token", "gateway.reeflex.svc:8000", 200),
            ("agent_token", "gateway:8080", 200),
            ("agent_token", "another.example", 421),
            (token("other", "engineers"), "gateway.example", 403),
        ]:
            ping, headers = {"jsonrpc": "2.0", "id": 1, "method": "ping"}, {"Authorization": f"Bearer {bearer}"}
            assert http.post("/mcp", json=ping, headers=headers | {"Host": host}).status_code == status, host

    assert gateway.stop() == 0
    records = [line for line in gateway.output().splitlines(keepends=True) if line.startswith('{"version"')]
    (lab.folder / "stdout.jsonl").write_text("".join(records))
    lab.run("audit", "verify", "stdout.jsonl", "--strict", "--public-key", keys["public_key"])
    assert "tools__create_note" in lab.run("audit", "search", "stdout.jsonl", "--agent", "eve@example.com")

    # With its upstream down, a replica still starts and passes every probe.
    tools.stop()
    start_as_deployed(lab, "gateway", words)
