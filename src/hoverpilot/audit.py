"""Check a reward design in seconds, with no training.

  hoverpilot audit reward=naive
  hoverpilot audit reward=mine --config-dir my_conf algo=sac
  hoverpilot audit flights=DIR reward.terms.position_penalty.weight=2

It scores good and bad flights under the design, and says whether crashing pays, whether it ranks
flights as the exam does, whether a term drowns or is lost, and whether the boundary penalty is in
the right place. The exit status is 1 if a finding is serious.
"""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Seed, plain
from hoverpilot.errors import FormatError, NotPassed
from hoverpilot.flight.logs import load_flights
from hoverpilot.learning.algorithm import Algorithm
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.pilots.pid import Gains
from hoverpilot.study.audit import checks, sample_flights
from hoverpilot.study.exam.rules import Exam
from hoverpilot.study.plans import Gym, Unused

_WRAPPER = textwrap.TextWrapper(100, "", " " * 9, break_long_words=False, break_on_hyphens=False)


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


def run(plan: Audit) -> None:
    unit_of(plan.task)  # which refuses a design that pays nothing
    if plan.flights is None:
        repeat = plan.algo.action_repeat
        samples = sample_flights.fly(plan.task, plan.exam, plan.pid, plan.seed, action_repeat=repeat)
    elif not (samples := sample_flights.from_recorded(load_flights(plan.flights))):
        raise FormatError(f"The flights in {plan.flights} have no steps to score.")
    report = checks.examine(plan.reward, samples, plan.exam, plan.algo.gamma)
    plan.save()
    write_json(plan.out / run_folder.AUDIT, plain(report))
    rows = []
    for row in sorted(report.flights, key=lambda row: -row.discounted_return):
        paid = row.reward_per_step, row.discounted_return, row.return_if_it_dived
        rows.append((row.kind, "pass" if row.passes_exam else "fail", *(f"{one:.4g}" for one in paid)))
    header = ("Flight", "Exam", "Reward a step", "Discounted return", "If it dived")
    terminal.table(f"What reward={report.design} pays", header, rows)
    for finding in report.findings:
        print(_WRAPPER.fill(f"{finding.severity:<8} {finding.message}"))
    numbers = f"The numbers are in {plan.out / run_folder.AUDIT}."
    print()
    if not report.passed:
        raise NotPassed(f"{report.design} fails the audit. {numbers}")
    print(f"{report.design} passes the audit. {numbers}")


COMMAND = cli.Command(Audit, run)

if __name__ == "__main__":
    cli.main("audit")
