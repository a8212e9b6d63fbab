"""Train a policy to hover, and examine it.

  hoverpilot train                               PPO on the balanced reward, in the twin
  hoverpilot train reward=aggressive algo=sac
  hoverpilot train -m reward=balanced,smooth seed=0,1,2 hydra/launcher=joblib
  hoverpilot train aircraft_file=fit/aircraft.yaml
  hoverpilot train simulator=realflight init=DIR   fine-tune a policy over the Link
  hoverpilot train resume=DIR                      continue a run that was stopped

Also: seed= steps= aircraft= exam= env/observation= env/boundary= env/readiness= env.controls=
reward.terms.<name>.weight= algo.params.<name>=
"""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hoverpilot import cli, factory, resuming, schema, sitting, terminal
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import ConfigError
from hoverpilot.files import write_json, write_yaml
from hoverpilot.pilots import policy as saved
from hoverpilot.study import runs
from hoverpilot.values import plain

if TYPE_CHECKING:
    from hoverpilot.pilots.vec_env import HoverVecEnv
    from hoverpilot.tracking import Run, Tracker

log = logging.getLogger("hoverpilot.train")
Config = schema.Train
WRITES = (runs.METRICS, runs.CONFIG, runs.CHECKPOINT, saved.WEIGHTS, runs.FLIGHTS)
FLIGHTS_KEPT = 10


def check(settings: Config) -> Config:
    if settings.resume is not None:
        return _resumed(settings, settings.resume)
    return settings if settings.init is None else sitting.adopt(settings, settings.init)


def run(settings: Config, out: Path, sweep_run: str | None = None) -> None:
    from hoverpilot.pilots.learner import Learner
    from hoverpilot.study import pictures
    from hoverpilot.study.training import Training
    from hoverpilot.tracking import Tracker

    in_twin = settings.simulator.name == "twin"
    algo = settings.algo if in_twin else settings.algo.for_one_aircraft(settings.was_given)
    if in_twin and settings.aircraft.uncertainty:
        algo = algo.for_a_fit(settings.was_given)
    steps = settings.steps or algo.steps
    settings = replace(settings, steps=steps)
    flying_s = steps / settings.env.rate_hz + settings.exam_episodes * settings.exam.duration_s
    terminal.announce(settings.simulator, flying_s, flying_s / settings.exam.duration_s)
    with contextlib.ExitStack() as tracked:
        with _open_env(settings, algo.envs, out) as env:
            learner = Learner(algo, env, settings.seed)
            if settings.init is not None:
                if not (out / runs.CHECKPOINT).exists():
                    learner.start_from(saved.Policy.load(settings.init))
                learner.skip_random_warm_up()
            training = Training(learner, steps, settings.schedule, settings.exam if in_twin else None, out)
            mlflow = tracked.enter_context(_begin(Tracker(settings.experiment), settings, out, sweep_run))
            _warn_of_flaws(settings, out)
            try:
                with terminal.progress(run_name(settings), steps) as update:
                    training.run(mlflow.log_points, update)
            except KeyboardInterrupt as stop:
                raise type(stop)(f"Saved at step {learner.steps}; continue with resume={out}") from None

        # The same exam for every seed and design, so that their scores differ only by the policy.
        metrics, flight = sitting.sit_exam(
            saved.Policy.load(out), settings, 0, out / runs.FLIGHTS, FLIGHTS_KEPT
        )
        drawn = pictures.of_training(out, flight, settings.exam, settings.reward)
        write_json(out / runs.METRICS, metrics | {"steps": learner.steps})
        mlflow.log_scores(sitting.where(settings), metrics, learner.steps)
        mlflow.log_files([out / saved.DESCRIPTION, out / saved.WEIGHTS, out / runs.CONFIG], "policy")
        mlflow.log_files([*drawn, out / runs.METRICS, out / runs.AUDIT])
    title = (
        f"{run_name(settings)}: {settings.exam.name} exam, {settings.simulator.name}, "
        f"{settings.exam_episodes} episodes"
    )
    terminal.show_exam(title, metrics, flight)
    print(f"The policy, flight.png and flight.gif are in {out}. `mlflow ui` shows the curves.")


def next_command(settings: Config, out: Path) -> list[str]:
    if settings.simulator.name != "twin":
        return ["fly", f"policy={out}", *settings.simulator_overrides]
    if settings.aircraft_file:
        return ["evaluate", f"policy={out}", "simulator=realflight"]
    airframe = [f"simulator.airframe={settings.aircraft.name}"] if settings.was_given("aircraft") else []
    return ["evaluate", f"policy={out}", "simulator=emulator", *airframe]


def run_name(settings: Config) -> str:
    return f"{settings.name or settings.reward.name}-{settings.algo.name}-seed{settings.seed}"


@contextlib.contextmanager
def sweeping(jobs: Sequence[Config], out: Path) -> Iterator[dict[str, str]]:
    """Groups a sweep's runs under one in MLflow, and ranks them when it ends."""
    from hoverpilot import compare
    from hoverpilot.study import comparison
    from hoverpilot.tracking import Tracker

    with Tracker(jobs[0].experiment).start_run(f"sweep-{out.name}", {"command": "sweep"}) as mlflow:
        yield {"sweep_run": mlflow.id}
        if any(out.glob(f"*/{runs.METRICS}")):
            compare.publish(comparison.load(out), out, mlflow)


@contextlib.contextmanager
def _open_env(settings: Config, count: int, out: Path) -> Iterator["HoverVecEnv"]:
    from hoverpilot.pilots.vec_env import LinkVecEnv, TwinVecEnv

    if settings.simulator.name == "twin":
        yield TwinVecEnv(settings.task, count, settings.algo.reward_scale, settings.algo.action_repeat)
        return
    with (
        factory.open_env(settings.simulator, settings.task, settings.seed) as env,
        RecordFlights(env, out / "training_flights") as recorded,
    ):
        yield LinkVecEnv(recorded, settings.algo.reward_scale, settings.algo.action_repeat)


def _begin(tracker: "Tracker", settings: Config, out: Path, sweep_run: str | None) -> "Run":
    stored = plain(replace(settings, out=None, resume=None))
    write_yaml(out / runs.CONFIG, stored)
    if mlflow := tracker.find_run(runs.mlflow_run_id(out)):
        mlflow.reopen()
        runs.unfinish(out)
        return mlflow
    tags = {
        "command": "train",
        "design": settings.name or settings.reward.name,
        "algo": settings.algo.name,
        "seed": settings.seed,
    }
    mlflow = tracker.start_run(run_name(settings), tags, sweep_run)
    write_json(out / runs.RUN, {"mlflow_run_id": mlflow.id})
    runs.unfinish(out)
    mlflow.log_config(stored)
    return mlflow


def _warn_of_flaws(settings: Config, out: Path) -> None:
    from hoverpilot.study import audit, bank

    flights = bank.fly(
        settings.task,
        settings.exam,
        settings.pid,
        seed=0,
        action_repeat=settings.algo.action_repeat,
        quick=True,
    )
    report = audit.examine(settings.reward, flights, settings.exam, settings.algo.gamma)
    write_json(out / runs.AUDIT, plain(report))
    for finding in report.findings:
        if finding.severity == "serious":
            log.warning("reward=%s: %s", settings.reward.name, finding.message)


def _resumed(asked: Config, folder: Path) -> Config:
    settings = resuming.stored(asked, folder / runs.CONFIG, ["steps"])
    if (folder / runs.METRICS).exists() and (asked.steps or 0) <= (settings.steps or 0):
        raise ConfigError(
            f"resume={folder} has finished its {settings.steps} steps. Give a larger steps= to go on."
        )
    return replace(settings, steps=asked.steps or settings.steps)


if __name__ == "__main__":
    cli.main("train")
