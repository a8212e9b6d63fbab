"""A policy flies for a real-time minute, against an emulator in another process."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from common import publish, run, scratch, table

from hoverpilot import factory
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.link import RFLinkClient
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.pilots.policy import Policy

MEASURES = (
    "Steps a second of physics time",
    "Late steps",
    "Own work a step, median and 99th percentile",
    "The same, with the sockets",
)


class TimedClient(RFLinkClient):
    sockets_s = 0.0

    def _post(self, call: str, body: bytes) -> bytes:
        began = time.thread_time()
        reply = super()._post(call, body)
        self.sockets_s += time.thread_time() - began
        return reply


def fly(policy: Policy, clock: str, flights: Path) -> list[str]:
    emulate = [sys.executable, "-m", "hoverpilot.emulate", "port=0", f"simulator.clock={clock}"]
    rows = []
    with subprocess.Popen(emulate, stdout=subprocess.PIPE, text=True) as server:
        try:
            host, port = server.stdout.readline().split()[4].split(":")
            client = TimedClient(host, int(port))
            hover = factory.make_realflight_env(client_factory=lambda: client, overrides=["env.episode_s=60"])
            with RecordFlights(hover, flights) as env:
                for step, _ in fly_episode(env, policy):
                    rows.append((step.state.time_s[0], time.thread_time(), client.sockets_s))
        finally:
            server.terminate()
    period_s, cpu_s, sockets_s = np.diff(rows, axis=0).T
    return [
        f"{1 / period_s.mean():.2f}, over {period_s.sum():.0f} s",
        f"{hover.late_steps} of {len(period_s)}",
        *(
            "{:.2f} ms, {:.2f} ms".format(*1000 * np.percentile(work_s, [50, 99]))
            for work_s in (cpu_s - sockets_s, cpu_s)
        ),
    ]


if __name__ == "__main__":
    with scratch() as folder:
        run("train", folder / "policy")
        policy = Policy.load(folder / "policy")
        columns = [fly(policy, clock, folder / clock) for clock in ("realtime", "lockstep")]
    publish(
        "testing.md", "realtime", table(["", "Real time", "Lockstep"], zip(MEASURES, *columns, strict=True))
    )
