"""Flies the exams of a training run or of `evaluate`, and saves the flights and each episode's marks."""

import functools
import itertools
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.background import Background
from hoverpilot.errors import ConfigError
from hoverpilot.exams import scores
from hoverpilot.exams.episodes import write_episodes
from hoverpilot.exams.flights import LinkExam, fly_exams
from hoverpilot.exams.rules import Exam
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import FlightWriter, load_flights
from hoverpilot.jobs import simulators
from hoverpilot.physics.conditions import Disturbance
from hoverpilot.pilots import Pilot
from hoverpilot.plans.base import Flying, Simulator, TwinSimulator
from hoverpilot.reports import terminal
from hoverpilot.view.live import LiveView

FAILURES_KEPT = 3


@dataclass(frozen=True)
class Result:
    by_exam: dict[str, scores.Metrics]
    first_flight: Flight

    @property
    def metrics(self) -> scores.Metrics:
        """The metrics of the first exam."""
        return next(iter(self.by_exam.values()))


def take_exams(
    pilot: Pilot,
    weights: str | None,
    plan: Flying,
    exams: Sequence[Exam],
    episodes: int,
    rngs: Callable[[], np.random.Generator],
    progress: terminal.Progress,
    keep: int | None = None,
    live: LiveView | None = None,
) -> Result:
    """Flies the exams, and writes episodes.csv and the flights of the first exam.

    `weights` is the checksum of the pilot's policy, if it has one. With `keep`, it writes only so many
    flights of the twin, and a few failed flights of every exam.
    """
    marks: dict[str, list[scores.Score]] = {exam.name: [] for exam in exams}
    flown_before = _flown_before(plan, weights or "no policy")[:episodes]
    writer, link = FlightWriter(plan.out / run_folder.FLIGHTS), None
    most_written = keep if keep and plan.simulator.name == "twin" else episodes
    with ExitStack() as stack:
        update = stack.enter_context(progress("exams", len(exams) * episodes))
        background = stack.enter_context(Background())
        flown: Iterator[tuple[Exam, Flight]] = ((exams[0], flight) for flight in flown_before)
        if isinstance(plan.simulator, TwinSimulator):
            flown = fly_exams(pilot, plan.task, exams, episodes, rngs)
        elif len(flown_before) < episodes:
            (only,) = exams
            seed, radio = int(rngs().integers(2**32)), live.radio if live else None
            client, physics = stack.enter_context(
                simulators.open_client(plan.simulator, seed, only.conditions, radio)
            )
            link = LinkExam(pilot, only, physics or plan.aircraft.parameters, live.show if live else None)
            flown = itertools.chain(flown, link.fly(plan.task, client, episodes, rngs(), len(flown_before)))
        for done, (exam, unnamed) in enumerate(flown, start=1):
            flight = exam.stamped(unnamed)
            so_far = marks[exam.name]
            if exam is exams[0] and len(flown_before) <= len(so_far) < most_written:
                background.do(functools.partial(writer.write, flight))
            so_far.append(scores.score(flight, exam))
            if done == 1:
                first_flight = flight
            if keep and so_far[-1].failed_on and sum(not one.succeeded for one in so_far) <= FAILURES_KEPT:
                failures = FlightWriter(plan.out / run_folder.FAILURES / exam.name, len(so_far) - 1)
                background.do(functools.partial(failures.write, flight))
            if link is None:  # or the twin would outrun the disk, and fill the memory
                background.close()
            update(done)
    write_episodes(plan.out, [(exam, marks[exam.name]) for exam in exams])
    by_exam = {exam.name: scores.metrics_of(marks[exam.name], exam) for exam in exams}
    if link:
        by_exam[exams[0].name]["interrupted_episodes"] = link.interrupted
    return Result(by_exam, first_flight)


def _flown_before(plan: Flying, pilot: str) -> list[Flight]:
    """The episodes that this pilot flew in RealFlight before a stop. Any other flights make way."""
    flights = plan.out / run_folder.FLIGHTS
    shutil.rmtree(plan.out / run_folder.FAILURES, ignore_errors=True)
    if plan.simulator.name != "realflight":
        shutil.rmtree(flights, ignore_errors=True)
        return []
    if any(flights.glob("*.parquet")):
        if run_folder.record(plan.out).get("examined") == pilot:
            return load_flights(flights)
        run_folder.set_aside(flights, plan.out)
    run_folder.update_record(plan.out, examined=pilot)
    return []


def require_possible(exam: Exam, simulator: Simulator) -> None:
    """Raises if the simulator cannot give this exam."""
    if exam.ladder and simulator.name != "twin":
        raise ConfigError(f"exam={exam.name} has a ladder, which only simulator=twin can fly.")
    if simulator.name == "realflight" and exam.conditions.catch:
        raise ConfigError(f"exam={exam.name} throws the aircraft, as only the twin and the emulator can.")
    if simulator.name == "realflight" and exam.conditions.disturbance != Disturbance():
        raise ConfigError(
            f"exam={exam.name} sets the wind or the delay, as only the twin and the emulator can."
        )
