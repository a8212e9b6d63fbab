"""The delay from a key in Chromium to the Link's reply that carries it, while the coach flies."""

import shutil
import threading
import time
from queue import Queue

import numpy as np
from common import publish, scratch, table
from playwright.sync_api import sync_playwright

from hoverpilot import config, view
from hoverpilot.flight.state import RUDDER
from hoverpilot.jobs import fly
from hoverpilot.link import RFLinkClient

PRESSES = 60
# The browser stamps a key as it arrives, so the wait for the page's own thread counts.
STAMP = """for (const type of ["keydown", "keyup"])
    addEventListener(type, key => window.pressedAtMs = performance.timeOrigin + key.timeStamp, true);
"""


def main() -> str:
    urls, changes, exchange, rudder = Queue(), Queue(), RFLinkClient.step, 0.5

    def timed(client, *sticks):
        nonlocal rudder
        state = exchange(client, *sticks)
        if (rudder == 0.5) != (state.m_channelValues_0to1[RUDDER] == 0.5):
            changes.put(time.time())
        rudder = state.m_channelValues_0to1[RUDDER]
        return state

    RFLinkClient.step, view.announce = timed, urls.put
    rows, rng = [], np.random.default_rng(0)
    with scratch(), sync_playwright() as playwright:
        plan = config.load_plan("fly", ["policy=coach", "simulator=emulator", "view=true", "view_port=0"])
        threading.Thread(target=fly.fly, args=(plan, fly.Log()), daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 620})
        page.add_init_script(STAMP)
        page.goto(urls.get())
        page.get_by_text("Your sticks").wait_for()
        for case in ("Drawing in software", "With the drawing stopped"):
            delays_ms = []
            for press in [page.keyboard.down, page.keyboard.up] * (PRESSES // 2):
                time.sleep(rng.uniform(0.2, 0.3))
                press("d")
                delays_ms.append(1000 * changes.get(timeout=20) - page.evaluate("pressedAtMs"))
            rows.append([case, *(f"{one:.0f} ms" for one in np.percentile(delays_ms, (50, 90)))])
            page.evaluate("window.requestAnimationFrame = () => 0")
    return table([f"{PRESSES} keys", "Median", "90th percentile"], rows)


if __name__ == "__main__":
    publish("keys", main())
