"""Scores good and bad flights under a reward design."""

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import plain
from hoverpilot.config.plans import Audit
from hoverpilot.errors import FormatError
from hoverpilot.flight.logs import load_flights
from hoverpilot.study.audit import checks, sample_flights


def audit(plan: Audit) -> checks.Report:
    if plan.flights is None:
        repeat = plan.algo.action_repeat
        samples = sample_flights.fly(plan.task, plan.exam, plan.pid, plan.seed, action_repeat=repeat)
    elif not (samples := sample_flights.sort_own(load_flights(plan.flights))):
        raise FormatError(f"The flights in {plan.flights} have no steps to score.")
    report = checks.examine(plan.reward, samples, plan.exam, plan.algo.gamma)
    write_json(plan.out / run_folder.AUDIT, plain(report))
    return report
