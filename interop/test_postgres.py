"""A real PostgreSQL behind postgres-mcp, in production."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import programs
from support.lab import upstream
from support.results import allowed, held


class Database:
    def __init__(self, folder):
        self.url = f"postgresql://postgres@/postgres?host={folder}"

    def query(self, sql):
        return subprocess.check_output(["psql", "-XAtqc", sql, self.url], text=True).strip()

    def count(self):
        return int(self.query("SELECT count(*) FROM orders"))


@pytest.fixture
def database(lab):
    """A new cluster with three orders. It listens only on a socket in its own folder."""
    binaries = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        initdb = [binaries / "initdb", "-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, user=user, cwd=folder, env=lab.env, check=True, stdout=subprocess.DEVNULL)
        server = lab.start("postgres", [str(binaries / "postgres"), "-D", folder, "-k", folder, "-h", "", "-F"], user)
        server.wait_for("ready to accept connections")
        database = Database(folder)
        database.query("CREATE TABLE orders (id int, item text)")
        database.query("INSERT INTO orders VALUES (1, 'tea'), (2, 'rice'), (3, 'salt')")
        lab.env["DATABASE_URL"] = database.url
        yield database
        server.stop(signal.SIGINT)


def configure(lab, **settings):
    command = [*programs.server("postgres_server", "postgres"), "${DATABASE_URL}"]
    lab.configure(upstream("db", command, "postgres", "production", **settings))


async def test_a_select_runs_and_an_unrestricted_delete_is_held(lab, database, front):
    configure(lab, inspect_sql=True)
    async with lab.client(lab.gateway(front)) as client:

        async def execute(sql):
            return await client.call_tool("db__execute_sql", {"sql": sql})

        assert "rice" in allowed(await execute("SELECT item FROM orders WHERE id = 2"))
        assert "orders" in allowed(await client.call_tool("db__list_objects", {"schema_name": "public"}))

        hold = held(await execute("DELETE FROM orders"))
        for disguised in (
            "SELECT 1; DELETE FROM orders",
            "WITH gone AS (DELETE FROM orders RETURNING *) SELECT count(*) FROM gone",
            "EXPLAIN ANALYZE DELETE FROM orders",
            "DO $$ BEGIN DELETE FROM orders; END $$",
            "TRUNCATE orders",
        ):
            held(await execute(disguised))
        held(await client.call_tool("db__explain_query", {"sql": "DELETE FROM orders", "analyze": True}))
        assert database.count() == 3

        allowed(await execute("DELETE FROM orders WHERE id = 1"))
        assert database.count() == 2

        lab.approve(hold)
        allowed(await execute("DELETE FROM orders"))
        assert database.count() == 0


async def test_without_inspection_even_a_select_is_held(lab, database):
    configure(lab)
    async with lab.client(lab.gateway("stdio")) as client:
        held(await client.call_tool("db__execute_sql", {"sql": "SELECT item FROM orders"}))
