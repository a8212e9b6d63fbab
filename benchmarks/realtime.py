"""A policy flies for a real-time minute, against an emulator in another process."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from common import publish, run, scratch, table

from hoverpilot import config
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.envs.settings import Task
from hoverpilot.link import RFLinkClient, http
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.pilots.policy import Policy

SECONDS = 60
MEASURES = (
    "Steps a second of physics time",
    "Late steps",
    "Own work a step, median and 99th percentile",
    "CPU time a step, with the kernel's for sockets and sleep",
)


class Stopwatch:
    total_s = 0.0

    def timing(self, owner: object, name: str) -> Any:
        function = getattr(owner, name)

        def timed(*arguments: Any) -> Any:
            began = time.perf_counter()
            result = function(*arguments)
            self.total_s += time.perf_counter() - began
            return result

        return mock.patch.object(owner, name, timed)


@contextlib.contextmanager
def emulated() -> Iterator[RFLinkClient]:
    emulate = [sys.executable, "-m", "hoverpilot.emulate", "port=0"]
    with subprocess.Popen(emulate, stdout=subprocess.PIPE, text=True) as server:
        try:
            host, port = server.stdout.readline().split()[4].split(":")
            yield RFLinkClient(host, int(port))
        finally:
            server.terminate()


def fly(policy: Policy, task: Task, flights: Path) -> list[str]:
    waiting, framing = Stopwatch(), Stopwatch()  # the HTTP framing is ours, though it is inside _post
    with (
        emulated() as client,
        waiting.timing(client, "_post"),
        waiting.timing(time, "sleep"),
        framing.timing(http, "request"),
        framing.timing(http, "read_message"),
        RecordFlights(hover := RealFlightEnv(task, lambda: client), flights) as env,
    ):
        rows = [
            (
                step.state.time_s[0],
                time.perf_counter() - waiting.total_s + framing.total_s,
                time.thread_time(),
            )
            for step, _ in fly_episode(env, policy)
        ]
    period_s, *works_s = np.diff(rows, axis=0).T
    return [
        f"{1 / period_s.mean():.2f}, over {period_s.sum():.0f} s",
        f"{hover.late_steps} of {len(period_s)}",
        *("{:.2f} ms, {:.2f} ms".format(*1000 * np.percentile(work_s, [50, 99])) for work_s in works_s),
    ]


def main() -> None:
    with scratch() as folder:
        run("train", folder / "policy")
        policy = Policy.load(folder / "policy")
        plan = config.load_plan("fly", [f"policy={folder / 'policy'}"])
        task = replace(plan.task, env=replace(plan.task.env, episode_s=SECONDS))
        loops = {
            "As `fly` runs it": task,
            "With the `balanced` reward": replace(task, reward=plan.reward),
        }
        columns = [fly(policy, task, folder / str(number)) for number, task in enumerate(loops.values())]
    publish("realtime", table(["", *loops], zip(MEASURES, *columns, strict=True)))


if __name__ == "__main__":
    main()
