"""Eight default runs in series, and through joblib."""

import subprocess
import sys
import time

from common import publish, scratch, table


def sweep_s(launcher: str) -> float:
    with scratch():
        began = time.perf_counter()
        sweep = [
            sys.executable,
            "-m",
            "hoverpilot.train",
            "-m",
            "seed=range(8)",
            f"hydra/launcher={launcher}",
        ]
        subprocess.run(sweep, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began


if __name__ == "__main__":
    series, joblib = sweep_s("basic"), sweep_s("joblib")
    row = [f"{series:.0f} s", f"{joblib:.0f} s", f"{series / joblib:.2f}"]
    publish("performance.md", "sweep", table(["In series", "joblib", "Ratio"], [row]))
