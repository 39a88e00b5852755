"""Times the page of `facesr serve` in Chromium, from a drop until the result is drawn."""

import shutil
import subprocess
from base64 import b64encode
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright
from timing import BUILD, ROUNDS

# As long as the quickest person takes to drop a file. A new tab is busy at first.
SETTLING_MS = 1000
DROP_AND_WATCH = """async ([name, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
  const began = performance.now();
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: data, bubbles: true }));
  const drawn = async (selector) => {
    const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(selector)?.naturalWidth) await frame();
    await frame();
    return performance.now() - began;
  };
  const times = await Promise.all(["#faces img + img", ".side.after img"].map(drawn));
  return [Number(document.forms.settings.scale.value), ...times];
}"""


class Shown(NamedTuple):
    scale: int
    first_face: float
    picture: float


def on_page(photo: Path, threads: int) -> Shown:
    """The best of a few rounds, each the first picture of a new server."""
    rounds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            words = [str(BUILD / "facesr"), "serve", "--no-open", "-q", "--threads", str(threads)]
            with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
                assert server.stdout
                tab = browser.new_page(viewport={"width": 1440, "height": 900})
                tab.goto(server.stdout.readline())
                tab.get_by_role("button", name="Choose files").wait_for()
                tab.wait_for_timeout(SETTLING_MS)
                content = b64encode(photo.read_bytes()).decode()
                rounds.append(Shown(*tab.evaluate(DROP_AND_WATCH, [photo.name, content])))
                tab.close()
                server.terminate()
    return min(rounds, key=lambda shown: shown.picture)
