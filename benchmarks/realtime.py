"""A policy flies for a real-time minute, against an emulator in another process."""

import subprocess
import sys
import time

import numpy as np
from common import publish, run, scratch, table

from hoverpilot import factory
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.pilots.policy import Policy


def main() -> None:
    emulate = [sys.executable, "-m", "hoverpilot.emulate", "port=0"]
    with scratch() as folder:
        run("train", folder / "policy")
        policy, rows = Policy.load(folder / "policy"), []
        with subprocess.Popen(emulate, stdout=subprocess.PIPE, text=True) as server:
            try:
                host, port = server.stdout.readline().split()[4].split(":")
                hover = factory.make_realflight_env(host, int(port), overrides=["env.episode_s=60"])
                with RecordFlights(hover, folder / "flights") as env:
                    for step, _ in fly_episode(env, policy):
                        rows.append((step.state.time_s[0], time.thread_time()))
            finally:
                server.terminate()
    period_s, work_s = np.diff(rows, axis=0).T
    results = [
        ("Steps a second of physics time", f"{1 / period_s.mean():.2f}, over {period_s.sum():.0f} s"),
        ("Late steps", f"{hover.late_steps} of {len(period_s)}"),
        (
            "CPU time a step, median and 99th percentile",
            "{:.2f} ms, {:.2f} ms".format(*1000 * np.percentile(work_s, [50, 99])),
        ),
    ]
    publish("testing.md", "realtime", table(["Real time", ""], results))


if __name__ == "__main__":
    main()
