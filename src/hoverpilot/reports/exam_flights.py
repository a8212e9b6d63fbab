"""The flights behind a run's scores. A run keeps only a few, so those in the twin are flown again."""

from hoverpilot.common import run_folder, user_code
from hoverpilot.common.validation import parse
from hoverpilot.errors import ConfigError
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw, Exam
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans import records
from hoverpilot.plans.training import TrainingPlan
from hoverpilot.reports.runs import Run


def plan_of(run: Run) -> TrainingPlan:
    """Rebuilds a run's plan. It refuses one whose custom Python is not trusted, or has changed since."""
    with user_code.reading(None):
        plan = TrainingPlan.from_tree(run.config | {"out": run.folder})
    if edited := records.edited_code(run.config, source := run.folder / run_folder.SOURCE):
        raise ConfigError(f"{edited[0]} has changed since that run. --config-dir {source} has it as it was.")
    return plan


def exam_of(run: Run, place: str) -> Exam:
    with user_code.reading(None):
        return parse(Exam, run.conditions[place]["exam"])


def flights_of(run: Run, place: str) -> list[Flight]:
    """Returns a run's flights in one exam, in the order of episodes.csv."""
    if place in run.evaluations or not place.startswith("twin/"):
        folders = run.evaluations.get(place, [run.folder])
        return [flight for folder in folders for flight in load_flights(folder / run_folder.FLIGHTS)]
    plan, exam = plan_of(run), exam_of(run, place)
    rng = Draw[plan.draws.upper()].rng()
    flown = fly_in_twin(Policy.load(run.folder), plan.task, exam, plan.episodes, rng)
    return [exam.stamped(flight) for flight in flown]
