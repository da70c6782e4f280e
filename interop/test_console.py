"""A person decides real held calls in the console, in headless Chromium."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from support import programs
from support.lab import APPROVER, APPROVER_TOKEN, upstream
from support.process import PATIENCE_SECONDS
from support.results import allowed, held, refused

HTML = (
    '<h1 id="injected">Sale</h1>\n<img src=x onerror="window.injected = true"><script>window.injected = true</script>'
)
# Headless Chromium has nowhere to show a notification, so the page's are recorded.
RECORD_NOTIFICATIONS = """
window.notified = [];
window.Notification = class {
  static permission = "granted";
  constructor(title, options) { window.notified.push(options.body); }
};
"""

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture
def home_page(lab):
    """A file behind the gateway, where every write is held."""
    folder = lab.folder / "site"
    folder.mkdir()
    (folder / "index.html").write_text("original")
    axes = {"reversibility": "irreversible", "blast_radius": "broad", "externality": "internal"}
    mappings = lab.write_mapping("site", {"tools": {"write_file": {"verb": "update", "axes": axes}}})
    command = [*programs.node("mcp-server-filesystem"), str(folder)]
    lab.configure(upstream("fs", command, "site", "production"), mappings_dir=mappings)
    return folder / "index.html"


@pytest.fixture
async def page():
    """A browser tab, which fails the test on any script error or blocked resource."""
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    errors = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        await page.add_init_script(RECORD_NOTIFICATIONS)
        yield page
        await browser.close()
    assert errors == []


async def open_console(lab, page):
    command = [str(programs.GATEWAY), "console", "--port", "0", "--as", APPROVER]
    console = lab.start("console", command, None, REEFLEX_APPROVER_TOKEN=APPROVER_TOKEN)
    await page.goto(console.url)
    await expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    return console


@pytest.mark.parametrize("core", ["bundled", "remote"])
async def test_a_call_with_html_in_its_arguments_is_approved_and_then_runs(lab, home_page, page, core):
    if core == "remote":
        lab.start_core()
    await open_console(lab, page)
    call = ("fs__write_file", {"path": str(home_page), "content": HTML})
    async with lab.client(lab.gateway("stdio")) as client:
        hold = held(await client.call_tool(*call))

        card = page.get_by_role("article", name="write_file on fs")
        await expect(card).to_contain_text(hold)
        assert HTML in await card.locator(".arguments dd").all_text_contents()
        await expect(card.locator("#injected, img, script")).to_have_count(0)
        assert await page.evaluate("[window.injected, window.notified]") == [None, ["write_file on fs (production)"]]
        await expect(page.get_by_role("progressbar")).to_have_count(3 if core == "bundled" else 0)
        assert home_page.read_text() == "original"

        await card.get_by_role("button", name="Approve once").click()
        await expect(page.locator("#recent")).to_contain_text("Approved")
        allowed(await client.call_tool(*call))
    assert home_page.read_text() == HTML
    await expect(page.locator("#recent")).to_contain_text("Ran")


async def test_a_call_is_rejected_by_keyboard_while_another_arrives(lab, home_page, page):
    console = await open_console(lab, page)
    first, second = (("fs__write_file", {"path": str(home_page), "content": text}) for text in ("first", "second"))
    cards = page.get_by_role("article")
    async with lab.client(lab.gateway("stdio")) as client:
        held(await client.call_tool(*first))
        await expect(cards).to_have_count(1)
        await page.keyboard.press("j")
        await page.keyboard.press("Tab")
        await page.keyboard.type("just keep ")

        waiting = held(await client.call_tool(*second))
        await expect(cards).to_have_count(2)
        # Enter decides nothing in the reason field, nor on the card that gets the focus next.
        await page.keyboard.type("the old page\n")
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")
        await expect(cards).to_have_count(1)
        await expect(cards).to_be_focused()
        await page.keyboard.press("Enter")

        refused(await client.call_tool(*first), "just keep the old page")
        assert held(await client.call_tool(*second)) == waiting
    assert home_page.read_text() == "original"

    console.stop()
    await expect(page.get_by_role("alert")).to_contain_text("The console has stopped")
