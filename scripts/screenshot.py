"""Takes the README's picture of the page: screenshot.py PROGRAM PICTURE"""

import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright


def main(program: str, picture: str) -> None:
    with (
        subprocess.Popen([program, "serve", "--no-open", "-q"], stdout=subprocess.PIPE) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": 1120, "height": 700})
            tab.goto(server.stdout.readline().decode())
            tab.get_by_role("button", name="Try a sample").click()
            for _ in range(4):
                tab.get_by_role("slider", name="Divider").press("ArrowRight")
            tab.get_by_role("heading", name="2 faces").click()
            tab.wait_for_function("[...document.images].every((image) => image.complete)")
            tab.screenshot(path=picture)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
