"""`autotune` in real time, four at once, on each JSBSim airframe. Half of the tries have a steady wind."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import publish, scratch, table

from hoverpilot.physics.jsbsim.airframe import AIRFRAMES

TRIES, AT_ONCE = 20, 4
NAMES = sorted(path.stem for path in AIRFRAMES.glob("*.yaml"))
# Gusts are a share of the wind, so the calm tries need a little of it.
AIR = {"light turbulence": (0.15, 1.0), "1.5 m/s of wind": (1.5, 0.1)}


def attempt(number: int) -> tuple[str, bool, bool]:
    """The air, whether the policy passed `calm`, and whether autotune had to fly on."""
    air, airframe = list(AIR)[number % 2], NAMES[number // 2 % len(NAMES)]
    speed, gusts = AIR[air]
    words = [
        *("simulator.physics=jsbsim", f"simulator.airframe={airframe}", "simulator.clock=realtime"),
        f"collect_conditions.disturbance.wind_m_s=[{speed},{speed}]",
        f"collect_conditions.disturbance.gust_ratio={gusts}",
        *("episodes=1", "scorecard=none", f"seed={number}", f"out={number}"),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "hoverpilot.autotune", *words], capture_output=True, text=True
    )
    exam = Path(str(number), "evaluate", "metrics.json")
    passed = exam.is_file() and json.loads(exam.read_bytes())["success_rate"] == 1
    print(number, airframe, air, passed, "" if passed else done.stdout[-900:] + done.stderr, flush=True)
    return air, passed, "Flying on" in done.stdout


if __name__ == "__main__":
    with scratch(), ThreadPoolExecutor(AT_ONCE) as pool:
        tries = list(pool.map(attempt, range(TRIES)))
    rows = []
    for air in AIR:
        _, passed, flew_on = zip(*(one for one in tries if one[0] == air), strict=True)
        rows.append([air, f"{sum(passed)} of {len(passed)}", str(sum(flew_on))])
    publish("first_fit", table(["Collected in", "Hovered", "Needed more flying time"], rows))
