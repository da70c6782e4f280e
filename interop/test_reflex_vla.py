"""reflex-vla's own MCP server, in production, with the starter mapping."""

import base64
import hashlib
import json
import random

import pytest

from support import programs
from support.lab import upstream
from support.results import allowed, held, refused, text_of

TASK = {"instruction": "pick up the red block", "confirm": True}


@pytest.fixture
def events(lab):
    """Configures the robot, and gives a function that reads what has reached it."""
    journal = lab.folder / "robot.jsonl"
    journal.touch()
    command = [*programs.server("robot_server"), str(journal)]
    lab.configure(upstream("arm", command, "reflex-vla", "production", env={"FASTMCP_CHECK_FOR_UPDATES": "off"}))
    return lambda: [json.loads(line) for line in journal.read_text().splitlines()]


async def test_frames_status_and_metrics_get_through(lab, events, front):
    """A frame is larger than the 256 KiB that core accepts."""
    lab.start_core()
    frame = base64.b64encode(random.Random(1).randbytes(400_000)).decode()
    async with lab.client(lab.gateway(front)) as client:
        result = await client.call_tool("arm__act", {"instruction": "look", "image_b64": frame, "state": [0.0, 0.1]})
        allowed(result)
        assert result.structured_content["actions"] == [[0.1, -0.2, 0.3]]
        assert events() == [{"event": "predicted", "frame": hashlib.sha256(frame.encode()).hexdigest()}]

        assert "ready" in allowed(await client.call_tool("arm__health", {}))
        assert "0.5" in allowed(await client.call_tool("arm__get_joint_state", {}))
        assert "# TYPE reflex_" in (await client.read_resource("metrics://prometheus")).contents[0].text
        assert "action_dim" in (await client.read_resource("robot://status")).contents[0].text


async def test_the_robot_moves_only_after_approval(lab, events, front):
    lab.start_core()
    async with lab.client(lab.gateway(front)) as client:
        for unconfirmed in ("true", 1, False):
            refused(
                await client.call_tool("arm__execute_task", TASK | {"confirm": unconfirmed}), "ConfirmationRequired"
            )
        hold = held(await client.call_tool("arm__execute_task", TASK))
        lab.approve(hold)
        held(await client.call_tool("arm__execute_task", TASK | {"instruction": "drop the glass"}))
        assert events() == []

        allowed(await client.call_tool("arm__execute_task", TASK))
        refused(await client.call_tool("arm__execute_task", TASK), "RateLimited")
        assert events() == [{"event": "moved", "instruction": TASK["instruction"]}]


@pytest.mark.parametrize(("core_state", "refusal"), [("down", "failing closed"), ("frozen", "frozen")])
async def test_the_stop_always_gets_through(lab, events, front, core_state, refusal):
    core = lab.start_core(REEFLEX_FREEZE="true")
    async with lab.client(lab.gateway(front)) as client:
        if core_state == "down":
            core.stop()
        refused(await client.call_tool("arm__execute_task", TASK), refusal)
        stop = await client.call_tool("arm__emergency_stop", {"confirm": True})
        assert not stop.is_error, text_of(stop)
    assert events() == [{"event": "stopped"}]
