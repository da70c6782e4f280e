"""Takes the manual's picture of the console again. It is no test, and runs only when it is named:

interop/run console/take_picture.py
"""

from playwright.async_api import Page, expect

from support import programs
from support.console import Core, card_of, open_console
from support.lab import APPROVER, APPROVER_TOKEN, Lab, upstream
from support.results import allowed, held

APP = "/home/you/code/shop"
CLEAN_UP = "DELETE FROM orders\nWHERE created_at < '2024-01-01'"
# The tools of a shell server and of a database server, which do nothing.
STAND_IN = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("stand-in")
server.add_tool(lambda command, workdir: "", name="run_command")
server.add_tool(lambda sql: "", name="execute_sql")
server.run()
"""
HIDE_SCRATCH_FOLDER = """folder => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replace(folder, "/home/you");
}"""


async def test_take_the_picture(lab: Lab, core: Core, page: Page) -> None:
    stand_in = [*programs.python("python"), "-c", STAND_IN]
    lab.configure(
        upstream("shell", stand_in, "commands", "production"),
        upstream("db", stand_in, "postgres", "production"),
        profile="workstation",
        workspace=[APP],
        agent={"id": "agent:coding", "session_id": "agent:coding"},
    )
    lab.env["REEFLEX_MCP_CONFIG"] = str(lab.config)
    async with lab.client(lab.gateway_command()) as client:
        for number in range(1, 85):
            allowed(await client.call_tool("db__execute_sql", {"sql": f"DELETE FROM carts WHERE id = {number}"}))
        for _ in range(140):
            allowed(await client.call_tool("shell__run_command", {"command": "npm test", "workdir": APP}))
        deploy = await client.call_tool("shell__run_command", {"command": "npm publish", "workdir": APP})
        grant = {"decision": "approve", "principal": {"type": "human", "id": APPROVER}, "grant": {"seconds": 3600}}
        core.request(f"/v1/holds/{held(deploy)}/resolve", grant, APPROVER_TOKEN)
        push = {"command": "git push --force origin main", "workdir": APP}
        held(await client.call_tool("shell__run_command", push))
        last = held(await client.call_tool("db__execute_sql", {"sql": CLEAN_UP}))

        await page.set_viewport_size({"width": 1240, "height": 800})
        await open_console(lab, page)
        await expect(card_of(page, last)).to_be_visible()
        await page.evaluate(HIDE_SCRATCH_FOLDER, str(lab.folder))
        await page.screenshot(path=programs.REPOSITORY / "docs/images/console.png", full_page=True)
