"""The job of `audit`: scores sample flights under a design, and writes audit.json."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Seed
from hoverpilot.errors import FormatError
from hoverpilot.exams.audit import checks, mending, sample_flights
from hoverpilot.exams.rules import Exam
from hoverpilot.flight.logs import load_flights
from hoverpilot.learning.algorithm import Algorithm
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.pilots.pid import Gains
from hoverpilot.plans.base import Gym, Unused


@dataclass(frozen=True, kw_only=True)
class Audit(Gym):
    WRITES = (run_folder.AUDIT,)
    algo: Algorithm
    exam: Exam
    pid: Gains
    seed: Seed
    flights: Path | None

    def unused(self) -> Unused:
        unused: Unused = {"algo": "the audit reads only algo.params.gamma and algo.action_repeat"}
        unused |= dict.fromkeys(("algo.params.gamma", "algo.action_repeat"))
        of_the_exam = ("exam.conditions", "exam.release_s", "exam.release_tilt_deg")
        if self.flights:
            flown = ("env", "routine", "aircraft", "aircraft_file", "pid", "seed", *of_the_exam)
            unused |= dict.fromkeys(flown, "the audit flies nothing when it is given flights=")
            return unused | {"env.boundary": None, "exam.boundary": "the audit uses env.boundary"}
        of_the_env = ("env.observation", "env.readiness", "env.episode_s", "env.conditions")
        scripted = (*of_the_env, *of_the_exam, "exam.boundary", "aircraft.uncertainty", "aircraft.family")
        unused |= dict.fromkeys(scripted, "the audit flies its own scripted flights of one aircraft")
        starts = ("offset_m", "tilt_deg", "speed_m_s", "spin_deg_s", "mildest")
        unused["exam.conditions.disturbance"] = None
        return unused | {f"env.conditions.{key}": None for key in starts}


def run(plan: Audit) -> checks.Report:
    unit_of(plan.task)  # which refuses a design that pays nothing
    if plan.flights is None:
        repeat = plan.algo.action_repeat
        samples = sample_flights.fly_samples(plan.task, plan.exam, plan.pid, plan.seed, action_repeat=repeat)
    elif not (samples := sample_flights.from_recorded(load_flights(plan.flights))):
        raise FormatError(f"The flights in {plan.flights} have no steps to score.")
    audit = partial(checks.examine, samples=samples, exam=plan.exam, gamma=plan.algo.gamma)
    report = mending.with_advice(audit(plan.reward), plan.reward, audit)
    plan.save()
    write_json(plan.out / run_folder.AUDIT, report.to_tree())
    return report
