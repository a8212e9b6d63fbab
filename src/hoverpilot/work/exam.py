"""Has a pilot take an exam in any simulator."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hoverpilot import factory
from hoverpilot.common import run_folder
from hoverpilot.common.background import Background
from hoverpilot.config.plans import Examined, TwinSimulator
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.flight.flight import Flight
from hoverpilot.pilots import Pilot
from hoverpilot.study.exam.flights import LinkExam, fly_in_twin
from hoverpilot.study.exam.scores import Metrics, summarise
from hoverpilot.work import Progress


@dataclass(frozen=True)
class Result:
    metrics: Metrics
    first_flight: Flight
    charts: str = ""  # where MLflow's UI shows the run


def take_exam(
    pilot: Pilot, plan: Examined, rng: np.random.Generator, progress: Progress, keep: int | None = None
) -> Result:
    """The first `keep` flights, or all, are saved."""
    from hoverpilot.flight.logs import FlightWriter

    exam, link = plan.exam, None
    writer, first = FlightWriter(plan.out / run_folder.FLIGHTS), []

    def landed(flights: Iterator[Flight]) -> Iterator[Flight]:
        for number, flight in enumerate(flights):
            if number == 0:
                first.append(flight)
            if keep is None or number < keep:
                background.do(functools.partial(writer.write, flight))
            if link is None:  # or the twin would outrun the disk, and fill the memory
                background.close()
            update(number + 1)
            yield flight

    with contextlib.ExitStack() as stack:
        update = stack.enter_context(progress(f"{exam.name} exam", plan.episodes))
        background = stack.enter_context(Background())
        if isinstance(plan.simulator, TwinSimulator):
            flights = fly_in_twin(pilot, plan.task, exam, plan.episodes, rng)
        else:
            client, physics = stack.enter_context(
                factory.open_link(plan.simulator, int(rng.integers(2**32)), exam.conditions.disturbance)
            )
            # Every pilot is released alike where the true hover throttle is known.
            flown = physics or plan.aircraft.parameters
            link = LinkExam(pilot, exam, flown.hover_throttle, flown.throttle_sign)
            flights = link.fly(RealFlightEnv(exam.set_up(plan.task), lambda: client), plan.episodes)
        metrics = summarise(landed(flights), exam)
    return Result(metrics | ({"interrupted_episodes": link.interrupted} if link else {}), first[0])
