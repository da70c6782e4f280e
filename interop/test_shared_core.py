"""What only a core on PostgreSQL does. `on-postgres` runs the tests that both stores share."""

import json
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from email.utils import parsedate_to_datetime

import pytest

from support import programs
from support.deciding import CORE_TOKENS, CoreClient, envelope
from support.lab import PATIENCE_SECONDS, upstream
from support.ledger import Ledger
from support.nginx import serve_site
from support.postgres import PASSWORD, server
from support.process import free_port
from support.results import allowed, held, refused


@pytest.fixture
def postgres(lab):
    with server() as postgres:
        lab.env["REEFLEX_DATABASE_URL"] = postgres.url()
        yield postgres
    for log in lab.folder.rglob("*"):
        assert not log.is_file() or PASSWORD.encode() not in log.read_bytes(), log


def start_core(lab, machine, port=0, before=(), **env):
    """Each machine has a state folder of its own."""
    command = [*before, str(programs.GATEWAY), "core", "--port", str(port)]
    return lab.start("core", command, None, **CORE_TOKENS, REEFLEX_MCP_STATE_DIR=str(lab.folder / machine), **env)


def fails(lab, *arguments, **env):
    """Runs a command that must exit with 1, and gives what it says."""
    command = [programs.GATEWAY, *arguments]
    done = subprocess.run(command, env=lab.env | env, cwd=lab.folder, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stdout + done.stderr
    assert PASSWORD not in done.stdout + done.stderr
    return done.stderr


def test_machines_share_holds_nonces_and_the_freeze(lab, postgres):
    one, other = (CoreClient(start_core(lab, machine).url) for machine in "ab")
    call = envelope()
    assert one.post(call).status_code == 200
    assert "replay" in other.post(call).json()["detail"]

    hold = one.hold()
    lab.run("holds", "approve", hold, "--as", "ada")
    lab.run("freeze", "on", REEFLEX_MCP_STATE_DIR=str(lab.folder / "a"))
    assert [core.rule(envelope()) for core in (one, other)] == ["frozen"] * 2
    lab.run("freeze", "off")
    assert [other.retry(hold), one.retry(hold)] == ["allow", "reeflex_hold_consumed"]
    assert not list(lab.folder.rglob("core.db"))


def test_only_the_latest_nonces_are_kept(lab, postgres):
    process = start_core(lab, "a")
    core, old = CoreClient(process.url), envelope()
    core.rule(old)
    postgres.query("ALTER TABLE reeflex.nonces ALTER position RESTART WITH 450000")
    core.rule(recent := envelope())
    assert core.post(old).status_code == 400
    core.rule(envelope())
    process.wait_until(lambda: core.post(old).status_code == 200)
    assert core.post(recent).status_code == 400


async def test_observe_serves_while_the_database_never_answers(lab):
    ledger = Ledger(lab)
    ledger.configure(mode="observe")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        lab.env["REEFLEX_DATABASE_URL"] = f"postgresql://core@127.0.0.1:{silent.getsockname()[1]}/core"
        gateway = lab.start_gateway()
        async with lab.client(gateway.url) as client:
            await client.call_tool("ledger__write", {"entry": "observed"})
        assert ledger.entries() == ["observed"]
        gateway.wait_for("no call can be decided until this is put right: .* did not answer")


def test_a_core_with_a_wrong_clock_goes_by_the_databases(lab, postgres):
    right = CoreClient(start_core(lab, "a").url)
    fast = CoreClient(start_core(lab, "b", before=["faketime", "--exclude-monotonic", "-f", "+5h"]).url)
    assert parsedate_to_datetime(fast.http.get("/healthz").headers["date"]).timestamp() > time.time() + 4 * 3600

    hold = right.hold()
    assert right.rule(envelope("delete", 20)) == "default_allow"
    fast.resolve(hold)
    assert fast.retry(hold) == "allow"
    answer = fast.post(envelope("delete"))
    assert answer.json()["rule"].endswith("session_delete_budget")
    assert datetime.fromisoformat(answer.json()["expires_ts"]).timestamp() <= time.time() + 4 * 3600
    assert parsedate_to_datetime(answer.headers["date"]).timestamp() <= time.time() + 60


async def test_while_the_database_is_away_enforce_refuses_and_then_recovers(lab, postgres):
    ledger = Ledger(lab)
    ledger.configure()
    core = CoreClient(start_core(lab, "a").url)
    spent, approved = core.hold(), core.hold()
    async with lab.client(lab.gateway("http")) as client:
        hold = held(await client.call_tool("ledger__close_books", {"entry": "closing"}))
        lab.run("holds", "approve", hold, "--as", "ada")
        core.resolve(spent)
        core.resolve(approved)
        assert core.retry(spent) == "allow"

        postgres.stop(crash=True)
        for tool, entry in (("write", "lost"), ("close_books", "closing")):
            result = await client.call_tool(f"ledger__{tool}", {"entry": entry})
            assert PASSWORD not in refused(result, "failing closed")
        answer = core.post(envelope())
        assert (answer.status_code, answer.json()["decision"]) == (500, "deny")
        assert [core.http.get(probe).status_code for probe in ("/healthz", "/readyz")] == [200, 503]
        assert f"cannot use PostgreSQL at 127.0.0.1:{postgres.port}/postgres" in fails(lab, "core", "--port", "0")
        fails(lab, "freeze", "on")
        assert ledger.entries() == []

        postgres.start()
        allowed(await client.call_tool("ledger__close_books", {"entry": "closing"}))
        assert [core.retry(spent), core.retry(approved)] == ["reeflex_hold_consumed", "allow"]
        assert core.http.get("/readyz").status_code == 200
        assert f"PostgreSQL at 127.0.0.1:{postgres.port}/postgres" in lab.run("status")
        assert PASSWORD not in lab.run("status", "--json") + lab.run("doctor", "--connect", "--json")
        assert "this command uses SQLite" in fails(lab, "holds", "show", hold, REEFLEX_DATABASE_URL="")
    assert ledger.entries() == ["closing"]


def test_a_spent_approval_survives_a_crash_of_a_server_that_does_not_wait_for_its_disk(lab, postgres):
    postgres.stop()
    postgres.start(synchronous_commit="off", wal_writer_delay="10s")
    core = CoreClient(start_core(lab, "a").url)
    core.resolve(hold := core.hold())
    assert core.retry(hold) == "allow"
    postgres.stop(crash=True)
    postgres.start()
    assert core.retry(hold) == "reeflex_hold_consumed"


def test_a_session_that_is_locked_delays_no_other_and_a_caller_who_leaves_spends_nothing(lab, postgres):
    process = start_core(lab, "a", REEFLEX_DATABASE_URL=postgres.url(query="?pool_max_conns=2"))
    core = CoreClient(process.url)
    core.resolve(hold := core.hold())
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with subprocess.Popen(["psql", "-XAtq", postgres.url()], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as psql:
        psql.stdin.write(b"BEGIN; SELECT id FROM reeflex.holds FOR UPDATE;\n")
        psql.stdin.flush()
        assert psql.stdout.readline().decode().strip() == hold
        with ThreadPoolExecutor() as threads:
            retries = [threads.submit(core.retry, hold) for _ in range(4)]
            process.wait_until(lambda: postgres.query(waiting) == "1")
            assert core.rule(envelope(session="another")) == "default_allow"
            assert not any(retry.done() for retry in retries)
            process.stop(signal.SIGKILL)
    assert CoreClient(start_core(lab, "b").url).retry(hold) == "allow"


async def test_no_child_inherits_the_url(lab, postgres):
    seen = lab.folder / "environment.txt"
    command = ["sh", "-c", f"env > {seen}.new; mv {seen}.new {seen}"]
    lab.configure(upstream("up", command, "up", "dev", inherit_env=True, required=False))
    lab.env["ORDINARY"] = "inherited"
    lab.start_gateway().wait_until(seen.exists)
    assert "ORDINARY=inherited" in seen.read_text()
    assert "REEFLEX_DATABASE_URL" not in seen.read_text()
    lab.run("demo")
    assert postgres.query("SELECT count(*) FROM reeflex.holds") == "0"


def test_a_role_needs_only_a_schema_and_a_later_format_is_refused(lab, postgres):
    postgres.query(f"CREATE ROLE cores LOGIN PASSWORD '{PASSWORD}'")
    as_role = {"REEFLEX_DATABASE_URL": postgres.url().replace("//postgres:", "//cores:")}
    assert "owner of an empty schema `reeflex`" in fails(lab, "holds", "list", **as_role)
    postgres.query("CREATE SCHEMA reeflex AUTHORIZATION cores")
    core = CoreClient(start_core(lab, "a", **as_role).url)

    postgres.query("UPDATE reeflex.format SET version = 99")
    assert core.rule(envelope()) == "default_allow"
    lab.run("holds", "list")
    postgres.query("UPDATE reeflex.format SET usable_from = 99")
    assert core.post(envelope()).status_code == 500
    assert "upgrade reeflex-mcp" in fails(lab, "holds", "list")

    postgres.query("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    assert "encoding is LATIN1" in fails(lab, "holds", "list", REEFLEX_DATABASE_URL=postgres.url("latin"))
    wrong = postgres.url().replace(PASSWORD, f"{PASSWORD}x")
    assert "password authentication failed" in fails(lab, "holds", "list", REEFLEX_DATABASE_URL=wrong)


async def test_one_command_copies_sqlite_over_once(lab, postgres):
    on_sqlite = {"REEFLEX_DATABASE_URL": ""}
    assert "there is no" in fails(lab, "core", "copy-to-postgres")
    old = start_core(lab, "state", **on_sqlite)
    core = CoreClient(old.url)
    pending, approved, rejected, spent, *_ = [core.hold() for _ in range(150)]
    for hold, decision in ((approved, "approve"), (rejected, "reject"), (spent, "approve")):
        core.resolve(hold, decision)
    assert core.retry(spent) == "allow"
    assert core.rule(envelope("delete", 20, "busy")) == "default_allow"

    ledger = Ledger(lab)
    ledger.configure()
    lab.env |= on_sqlite
    async with lab.client(lab.gateway("stdio")) as client:
        hold = held(await client.call_tool("ledger__close_books", {"entry": "granted"}))
    lab.run("holds", "approve", hold, "--always", "--as", "ada")
    lab.run("freeze", "on")
    listings = (("holds", "list", "--all", "--json"), ("grants", "list", "--json"), ("freeze", "status", "--json"))
    before = [json.loads(lab.run(*listing)) for listing in listings]

    lab.env["REEFLEX_DATABASE_URL"] = postgres.url()
    assert "still decides on the SQLite file" in fails(lab, "core", "copy-to-postgres")
    assert old.stop() == 0
    assert "Copied 151 hold(s), 1 grant(s)" in lab.run("core", "copy-to-postgres")
    assert "has had a copy already" in fails(lab, "core", "copy-to-postgres")
    assert [json.loads(lab.run(*listing)) for listing in listings] == before
    lab.run("freeze", "off", **on_sqlite)
    assert CoreClient(start_core(lab, "state", **on_sqlite).url).retry(approved) == "reeflex_hold_expired"

    core = CoreClient(start_core(lab, "elsewhere").url)
    assert core.rule(envelope()) == "frozen"
    lab.run("freeze", "off")
    fates = [core.retry(hold).removeprefix("reeflex_hold_") for hold in (pending, approved, rejected, spent)]
    assert fates == ["not_approved", "allow", "rejected", "consumed"]
    assert core.rule(envelope("delete", 1, "busy")) == "session_delete_budget"
    async with lab.client(lab.gateway("stdio")) as client:
        allowed(await client.call_tool("ledger__close_books", {"entry": "another"}))


def start_nginx(lab, ports, keepalive):
    port = free_port()
    servers = "".join(f"server 127.0.0.1:{each} max_fails=0;" for each in ports)
    site = f"""
        upstream cores {{ {servers} {"keepalive 32;" if keepalive else ""} }}
        server {{
            listen 127.0.0.1:{port};
            location / {{ proxy_pass http://cores; proxy_http_version 1.1; proxy_set_header Connection ""; }}
        }}"""
    return serve_site(lab, "nginx.conf", site, port)


@pytest.mark.parametrize("keepalive", [True, False])
def test_a_rolling_restart_behind_nginx_fails_no_decision(lab, postgres, keepalive):
    lab.config.write_text("core: local\nlocal_core: {budgets: {objects_touched: 1000000}}")
    ports = [free_port(), free_port()]
    cores = [start_core(lab, str(port), port) for port in ports]
    assert all(core.url for core in cores)
    balancer, statuses, done = start_nginx(lab, ports, keepalive), [], threading.Event()

    def ask(session):
        client = CoreClient(balancer)
        while not done.is_set():
            statuses.append(client.post(envelope(session=session)).status_code)

    def let_calls_pass():
        enough = len(statuses) + 100
        cores[0].wait_until(lambda: len(statuses) >= enough)

    with ThreadPoolExecutor(8) as threads:
        workers = [threads.submit(ask, f"session-{number % 4}") for number in range(8)]
        try:
            for turn in (0, 1, 0, 1):
                let_calls_pass()
                assert cores[turn].stop() == 0
                cores[turn] = start_core(lab, str(ports[turn]), ports[turn])
                assert cores[turn].url
            let_calls_pass()
        finally:
            done.set()
        for worker in workers:
            worker.result(PATIENCE_SECONDS)
    assert set(statuses) == {200}
    charged = postgres.query("SELECT sum(value) FROM reeflex.totals WHERE dimension = 'count_by_verb'")
    assert int(charged) == len(statuses)
