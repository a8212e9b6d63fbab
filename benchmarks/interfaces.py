"""Times each feature through each interface, on a small input and on one ten times the usual size.

python benchmarks/interfaces.py [NAME...]

Each is timed in this process, after the imports, which add 1 to 5 s to a command. A feature whose time for
each unit grows with the size has a gap. With names, it only prints those rows.
"""

import contextlib
import io
import itertools
import shutil
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
from common import publish, run, scratch, table
from stable_baselines3 import PPO

from hoverpilot import Autopilot, Study, factory, sb3
from hoverpilot.jobs import engine
from hoverpilot.link import RFLinkClient

BRIEF = ("steps=25000", "episodes=5", "schedule.exams=0", "hydra/launcher=basic")
HOVER = np.array([0.78, 0.1, 0.65, 0.05])
FOLDERS = (Path(f"out{number}") for number in itertools.count())
Work = Callable[[], object]


def command(name: str, *overrides: str) -> Work:
    return lambda: run(name, next(FOLDERS), *overrides)


@cache
def made(name: str, *overrides: str) -> Path:
    run(name, out := next(FOLDERS), *overrides)
    return out


def weights(count: int) -> str:
    return "reward.terms.spin_penalty.weight=" + ",".join(str(0.3 + one / 1000) for one in range(count))


def read_a_sweep(count: int) -> Work:
    def work() -> None:
        with (
            mock.patch.object(engine, "finish", side_effect=KeyboardInterrupt),
            contextlib.suppress(RuntimeError),
        ):
            run("train", next(FOLDERS), "-m", weights(count))

    return work


@cache
def study_of(runs: int) -> Path:
    """Copies of one run, as designs of four seeds that are already in MLflow."""
    one, root = made("train", *BRIEF[:2]), next(FOLDERS)
    text = (one / "config.yaml").read_text("utf-8")
    for number in range(runs):
        folder = Path(shutil.copytree(one, root / str(number)))
        named = text.replace("\nname: null", f"\nname: design{number // 4}")
        (folder / "config.yaml").write_text(named.replace("\nseed: 0", f"\nseed: {number % 4}"), "utf-8")
    return root


def flights(seconds: int) -> str:
    return f"flights={made('collect', 'simulator=twin', f'seconds={seconds}')}"


def step_an_env(steps: int, envs: int | None = None) -> Work:
    env = gymnasium.make_vec("HoverPilot/Twin-v0", envs) if envs else gymnasium.make("HoverPilot/Twin-v0")
    action = np.tile(HOVER, (envs, 1)) if envs else HOVER

    def work() -> None:
        env.reset(seed=0)
        for _ in range(steps):
            if np.any(env.step(action)[2:4]) and not envs:
                env.reset()

    return work


def over_the_link(steps: int, *, with_autopilot: bool) -> Work:
    def work() -> None:
        with factory.make_emulator(["simulator.clock=lockstep"]) as server:
            if with_autopilot:
                with RFLinkClient(server.host, server.port) as client:
                    autopilot, state = Autopilot.load("generalist"), client.step()
                    for _ in range(steps):
                        state = client.step(autopilot(state))
                return
            with gymnasium.make("HoverPilot/RealFlight-v0", host=server.host, port=server.port) as env:
                env.reset()
                for _ in range(steps):
                    if any(env.step(HOVER)[2:4]):
                        env.reset()

    return work


def learn_with_sb3(decisions: int) -> Work:
    return lambda: PPO("MlpPolicy", sb3.make_vec_env(256), n_steps=16, batch_size=1024).learn(decisions)


def open_a_study(runs: int) -> Work:
    root = study_of(runs)

    def work() -> object:
        study = Study.open(root)
        return study.runs, study.episodes, study.curves, study.verdict

    return work


def run_a_study(designs: int) -> Work:
    each = {f"design{one}": [f"reward.terms.spin_penalty.weight={1 + one}"] for one in range(designs)}
    return lambda: Study.run(each, 1, out=next(FOLDERS), overrides=BRIEF)


# For each: its unit, the small and the large size, and what prepares the work for a size.
FEATURES: dict[str, tuple[str, int, int, Callable[[int], Work]]] = {
    "train": ("step", 180_000, 18_000_000, lambda n: command("train", f"steps={n}")),
    "train -m, reading": ("job", 2, 200, read_a_sweep),
    "ablate": (
        "level",
        1,
        12,
        lambda n: command(
            "ablate", *BRIEF, "seeds=1", "vary=[spin_penalty.weight]", f"levels={list(range(2, n + 2))}"
        ),
    ),
    "search": (
        "trial",
        2,
        20,
        lambda n: command("search", *BRIEF[:2], BRIEF[3], f"trials={n}", "finalists=1", "final_seeds=1"),
    ),
    "evaluate": ("episode", 10, 1000, lambda n: command("evaluate", "policy=generalist", f"episodes={n}")),
    "evaluate, emulator": (
        "episode",
        1,
        30,
        lambda n: command("evaluate", "policy=pid", "simulator=emulator", f"episodes={n}"),
    ),
    "compare": ("run", 4, 200, lambda n: command("compare", f"runs={study_of(n)}")),
    "collect": ("second", 6, 220, lambda n: command("collect", f"seconds={n}")),
    "identify": ("second", 22, 220, lambda n: command("identify", flights(n))),
    "audit": ("second", 22, 220, lambda n: command("audit", flights(n))),
    "fly": ("second", 2, 200, lambda n: command("fly", "simulator=twin", f"seconds={n}")),
    "Twin-v0": ("step", 100, 10_000, step_an_env),
    "make_vec, 200 steps": ("env", 8, 10_240, lambda n: step_an_env(200, n)),
    "RealFlight-v0": ("step", 100, 10_000, lambda n: over_the_link(n, with_autopilot=False)),
    "Autopilot": ("frame", 100, 10_000, lambda n: over_the_link(n, with_autopilot=True)),
    "sb3": ("decision", 8192, 500_000, learn_with_sb3),
    "Study.open": ("run", 4, 200, open_a_study),
    "Study.run": ("run", 1, 12, run_a_study),
}


def measure(name: str) -> list[str]:
    unit, small, large, prepare = FEATURES[name]
    seconds = []
    for size in (small, small, large):  # the first loads what the feature needs
        with contextlib.redirect_stdout(io.StringIO()):
            work, began = prepare(size), time.process_time()
            work()
        seconds.append(time.process_time() - began)
    each_ms = 1000 * (seconds[2] - seconds[1]) / (large - small)
    return [
        f"`{name}`",
        unit,
        f"{small:,}: {seconds[1]:.2f} s",
        f"{large:,}: {seconds[2]:.1f} s",
        f"{float(f'{each_ms:.2g}'):,g} ms",
    ]


if __name__ == "__main__":
    with scratch():
        rows = [measure(name) for name in sys.argv[1:] or FEATURES]
    text = table(["Feature", "Unit", "Small", "Large", "Each further unit"], rows)
    print(text) if sys.argv[1:] else publish("interfaces", text)
