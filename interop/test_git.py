"""mcp-server-git, in production, with the starter mapping."""

import subprocess

import pytest

from support import programs
from support.lab import upstream
from support.results import allowed, text_of


@pytest.mark.parametrize("back", ["legacy", "modern"])
@pytest.mark.parametrize("protocol", ["legacy", "2026-07-28"])
async def test_an_agent_can_inspect_stage_and_commit(lab, front, protocol, back):
    repository = lab.folder / "repository"
    repository.mkdir()

    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=repository, env=lab.env, text=True).strip()

    git("init", "--initial-branch", "main")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.invalid")
    git("commit", "--allow-empty", "--message", "Start")
    (repository / "notes.txt").write_text("héllo\n")

    command = [*programs.python("mcp-server-git"), "--repository", str(repository)]
    lab.configure(upstream("git", command, "git", "production", protocol=back))
    async with lab.client(lab.gateway(front), mode=protocol) as client:

        async def call(tool, **arguments):
            return await client.call_tool(f"git__git_{tool}", {"repo_path": str(repository), **arguments})

        assert "notes.txt" in allowed(await call("status"))
        allowed(await call("add", files=["notes.txt"]))
        assert "+héllo" in allowed(await call("diff_staged"))
        allowed(await call("commit", message="Add notes"))
        assert git("log", "-1", "--format=%s") == "Add notes"
        assert git("rev-parse", "HEAD") in allowed(await call("log", max_count=1))

        failed = await call("show", revision="no-such-revision")
        assert failed.is_error
        assert not text_of(failed).startswith("reeflex-mcp")
