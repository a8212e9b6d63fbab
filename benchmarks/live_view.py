"""Late steps in real time with and without the view, while Chromium shows it and drags the target.

It needs `pip install playwright`, and Chromium on the PATH. An argument names a screenshot to save.
Run it without root's right to raise priorities, or Chromium puts its threads ahead of the flight.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import publish, scratch, table
from playwright.sync_api import Page, sync_playwright

from hoverpilot.flight.logs import load_flights

SECONDS, PAIRS = 20, 5
SHOT = Path(sys.argv[1]).resolve() if sys.argv[1:] else None


def use(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_text("Sticks").wait_for()
    page.wait_for_timeout(1500)
    box = page.locator("canvas").first.bounding_box()
    x, y = box["width"] / 2 + 130, box["height"] / 2 - 12  # on the arrow that points east
    page.mouse.move(x, y, steps=2)
    page.mouse.down()
    page.mouse.move(x + 80, y - 20, steps=3)
    page.mouse.up()
    page.get_by_role("textbox").first.fill("-120")
    page.wait_for_timeout(4000)
    if SHOT:
        page.screenshot(path=SHOT)


def late_steps(out: Path, page: Page | None) -> int:
    real_time = ("simulator=emulator", "simulator.clock=realtime", f"seconds={SECONDS}", f"out={out}")
    view = ("view=true", "view_port=0") if page else ()
    command = [sys.executable, "-m", "hoverpilot.fly", "policy=pid", *real_time, *view]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        if page:
            use(page, next(line for line in process.stdout if "view is at" in line).split()[-1])
        printed = process.stdout.read()
    if page:
        page.goto("about:blank")
        last = load_flights(out)[-1]
        assert np.abs(last.targets[-1] - last.targets[0]).max() > 0.1, "the drag did not move the target"
        assert round(np.degrees(last.motion[-1, -1])) == -120, "the slider did not set the roll"
    return int(re.search(r"(\d+) of \d+ steps late", printed)[1])


if __name__ == "__main__":
    with scratch() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 620})
        late = [
            [late_steps(folder / f"{pair}{bool(one)}", one) for one in (None, page)] for pair in range(PAIRS)
        ]
    rows = [
        [name, ", ".join(map(str, counts))]
        for name, counts in zip(("Without the view", "With it"), zip(*late, strict=True), strict=True)
    ]
    publish("view", table(["", f"Late steps in each {SECONDS * 50:,}"], rows))
