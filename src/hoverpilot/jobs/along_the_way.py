"""The short exams that a policy takes while it trains."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from hoverpilot.envs.realflight import Client
from hoverpilot.exams import scores
from hoverpilot.exams.flights import LinkExam, fly_snapshots
from hoverpilot.exams.rules import Draw, Exam
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.single import Physics
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans.training import TrainingPlan

Watch = Callable[[dict[str, scores.Metrics]], None]
Link = tuple[Client, Physics | Parameters]  # and what is known of the aircraft behind it


def examine(
    plan: TrainingPlan, link: Link | None, watch: Watch | None, policies: Sequence[Policy]
) -> list[scores.Metrics]:
    """Examines each policy. Returns the score that ranks, with the other metrics of `exam`."""
    marks, results = defaultdict(list), []
    for index, exam, flight in _fly(plan, link, policies):
        marks[index, exam.name].append(scores.score(flight, exam))
    for index in range(len(policies)):
        each = {exam.name: scores.metrics_of(marks[index, exam.name], exam) for exam in _exams(plan)}
        by_exam, first = with_scorecard(plan, each), each[plan.exam.name]
        if watch:
            watch(by_exam)
        ranking = by_exam.get(scores.SCORECARD, first)["score"]
        results.append({name: first[name] for name in scores.LABELS} | {"score": ranking})
    return results


def _exams(plan: TrainingPlan) -> list[Exam]:
    return plan.exams or [plan.exam]  # with episodes=0, it has no final exams


def with_scorecard(plan: TrainingPlan, by_exam: dict[str, scores.Metrics]) -> dict[str, scores.Metrics]:
    """The results of each exam, and of the scorecard if the plan has one."""
    if not plan.listed_exams:
        return by_exam
    return by_exam | {scores.SCORECARD: scores.scorecard_of([*by_exam.values()])}


def _fly(
    plan: TrainingPlan, link: Link | None, policies: Sequence[Policy]
) -> Iterator[tuple[int, Exam, Flight]]:
    episodes = plan.schedule.exam_episodes
    if link is None:
        yield from fly_snapshots(policies, plan.task, _exams(plan), episodes, Draw.CHECKPOINT.rng)
        return
    client, aircraft = link
    for index, policy in enumerate(policies):
        for exam, flight in LinkExam(policy, plan.exam, aircraft).fly(
            plan.task, client, episodes, Draw.CHECKPOINT.rng()
        ):
            yield index, exam, flight
