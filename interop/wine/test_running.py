"""Commands beside running gateways, which share the registry, the database and the audit file under mandatory locks."""

import json
from concurrent.futures import ThreadPoolExecutor

HOLD_MAIL = [{"name": "mail", "tools": ["pc__send_email"], "then": "hold"}]


def test_demo_and_check_pass(pc):
    assert "only the plan is left" in pc.run("demo")
    pc.configure()
    pc.run("check")


def test_a_hold_outlasts_its_gateway_and_runs_once_when_approved(pc):
    pc.configure(rules=HOLD_MAIL)
    first = pc.serve()
    hold = first.call("pc__send_email", to="bob").held()
    assert [listed["id"] for listed in pc.ask("holds", "list")] == [hold]
    first.process.kill()
    second = pc.serve()
    assert second.call("pc__send_email", to="bob").held() == hold
    assert pc.received() == []
    pc.run("holds", "approve", hold)
    second.call("pc__send_email", to="bob").allowed()
    again = second.call("pc__send_email", to="bob").held()
    pc.run("holds", "reject", again, "--reason", "Once is enough")
    second.call("pc__send_email", to="bob").refused("Once is enough")
    assert pc.received() == ["send_email"]


def test_status_tells_live_gateways_from_one_that_was_killed(pc):
    pc.configure()
    killed, closed, _live = pc.serve(), pc.serve(), pc.serve()
    assert len(pc.ask("status")["gateways"]) == 3
    killed.process.kill()
    killed.process.wait()
    closed.close()
    assert len(pc.ask("status")["gateways"]) == 1
    assert len(list((pc.home / ".local/share/reeflex-mcp/gateways").glob("*.lock"))) == 1
    assert "\\\\?\\" not in pc.run("status")


def test_enforce_and_freeze_reach_every_running_gateway(pc):
    pc.configure({"target": {"system": "pc", "environment": "dev"}}, mode="observe", rules=HOLD_MAIL)
    gateways = [pc.serve(), pc.serve()]
    for gateway in gateways:
        gateway.call("pc__send_email").allowed()
    pc.run("enforce", "on")
    config = (pc.project / "reeflex-mcp.yaml").read_bytes()
    assert config.count(b"\n") == config.count(b"\r\n")
    for gateway in gateways:
        gateway.call("pc__send_email").held()
    pc.run("freeze", "on")
    for gateway in gateways:
        gateway.call("pc__write_file").refused("frozen")
    assert pc.received() == ["send_email"] * 2
    pc.run("freeze", "off")
    gateways[0].call("pc__write_file").allowed()


def test_two_gateways_share_and_rotate_one_audit_file_and_lose_no_record(pc):
    pc.configure(audit={"path": "audit.jsonl", "arguments": True, "max_mb": 1, "keep": 50})
    gateways, calls = [pc.serve(), pc.serve()], 150
    arguments = {f"text{number or ''}": "word " * 200 for number in range(12)}
    # In turns, because Wine's append is not one step: two at the same instant can overwrite each other.
    for gateway in gateways * calls:
        gateway.call("pc__get_echo", **arguments).allowed()
    for gateway in gateways:
        gateway.close()
    files = list(pc.project.glob("audit.jsonl*"))
    assert len(files) > 2
    assert all(file.stat().st_size < 1.1 * 2**20 for file in files)
    assert all(json.loads(line) for file in files for line in file.read_text().splitlines())
    assert len(pc.ask("audit", "search")["calls"]) == 2 * calls
    pc.run("audit", "verify")


def test_pins_are_replaced_while_a_gateway_runs(pc):
    pc.configure()
    pc.run("pin")
    gateway = pc.serve()
    pc.run("pin")
    pc.run("pin", "--check")
    gateway.call("pc__read_file").allowed()


def test_a_state_folder_of_the_last_release_stays_in_use(pc):
    pc.configure(rules=HOLD_MAIL, state_dir=r"~\AppData\Local\reeflex-mcp")
    gateway = pc.serve()
    hold = gateway.call("pc__send_email").held()
    gateway.close()
    pc.configure(rules=HOLD_MAIL)
    assert [listed["id"] for listed in pc.ask("holds", "list")] == [hold]


def test_gateways_that_start_together_make_one_database(pc):
    pc.configure(rules=HOLD_MAIL)
    with ThreadPoolExecutor() as threads:
        gateways = [starting.result() for starting in [threads.submit(pc.serve) for _ in range(4)]]
    holds = {gateway.call("pc__send_email", to=str(number)).held() for number, gateway in enumerate(gateways)}
    assert {listed["id"] for listed in pc.ask("holds", "list")} == holds
