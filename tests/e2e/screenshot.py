"""Takes the README's pictures: `python -m tests.e2e.screenshot`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support.server import Server

IMAGES = Path(__file__).parents[2] / "docs/images"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860}, reduced_motion="reduce")
        page.goto(server.link)
        for name in "Expense approval", "Start run":
            page.get_by_role("button", name=name, exact=True).click()
        expect(page.get_by_role("button", name="Approve", exact=True)).to_be_visible()
        page.mouse.move(0, 0)
        for scheme, name in ("light", "editor"), ("dark", "editor-dark"):
            page.emulate_media(color_scheme=scheme)
            page.wait_for_timeout(1000)
            page.screenshot(path=IMAGES / f"{name}.png")
