"""The job of `evaluate`: one pilot takes one exam."""

import functools
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from hoverpilot import tracking
from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.marks import NO_KEY
from hoverpilot.common.validation import IF_SET, Port, Positive, Tree, flatten, plain
from hoverpilot.errors import ConfigError
from hoverpilot.exams import scores
from hoverpilot.exams.rules import Draw, Exam
from hoverpilot.jobs.piloted import Piloted
from hoverpilot.jobs.take_exams import require_possible, take_exams
from hoverpilot.plans import keys
from hoverpilot.plans.base import Unused
from hoverpilot.reports import pictures, summaries, terminal
from hoverpilot.tracking import policies

TWIN_EPISODES, LINK_EPISODES = 100, 10


def usual_episodes(tree: Tree) -> int:
    return TWIN_EPISODES if flatten(tree).get("simulator.name") == "twin" else LINK_EPISODES


@dataclass(frozen=True, kw_only=True)
class Evaluate(Piloted):
    WRITES = (run_folder.METRICS, run_folder.FLIGHTS, run_folder.CONFIG)
    exam: Exam
    episodes: limits.Episodes
    experiment: Annotated[str, NO_KEY]
    runs: Annotated[Path | None, IF_SET] = None
    rank_by: Annotated[str | None, NO_KEY] = None
    baseline: Annotated[str | None, NO_KEY] = None
    margin: Annotated[Positive | None, NO_KEY] = None
    view: Annotated[bool, IF_SET, NO_KEY] = False
    view_port: Annotated[Port, NO_KEY] = 8080

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        return super().nulls(tree) | {"episodes": usual_episodes(tree)}

    @property
    def launches(self) -> bool:
        return bool(self.runs)

    @property
    def label(self) -> str:
        return f"{self.policy} in {self.flown_exam.name}"

    @property
    def flown_exam(self) -> Exam:
        return self.exam if self.env.routine.holds else self.exam.on_routine(self.flown_routine())

    def unused(self) -> Unused:
        unused = super().unused()
        unused.pop("env.conditions.disturbance", None)
        if self.view:
            unused["simulator.speed"] = None
        else:
            unused["view_port"] = "view= is false"
        if not self.runs:
            unused |= dict.fromkeys(("rank_by", "baseline", "margin"), "only runs= ends with a ranking")
        if self.env.routine.transmitter:  # a steered target keeps out of the margin
            unused["exam.boundary.margin_ratio"] = None
        parts = ("boundary", "target", "conditions", "episode_s", "terminations", "readiness.open_air_m")
        reason = "an exam has its own boundary, target, conditions and length. Set those under `exam`"
        return unused | {f"env.{part}": reason for part in parts}

    def check(self) -> None:
        if self.runs and "policy" in self.typed:
            raise ConfigError("policy= and runs= both choose what to examine. Leave one out.")
        super().check()
        if self.is_pilot(policies.COACH):
            raise ConfigError("policy=coach is for `hoverpilot fly`. policy=human examines you without it.")
        if self.view and not self.needs_a_radio:
            raise ConfigError(
                "view=true is for policy=human simulator=emulator. `hoverpilot fly` shows any pilot."
            )
        if self.view:
            self.require_that_it_can_wait()
        require_possible(self.exam, self.simulator)
        if self.exam.routine and not self.env.routine.holds:
            raise ConfigError(f"exam={self.exam.name} has a routine of its own. Leave out routine=.")
        if routine := self.flown_exam.routine:
            self.require_flyable(routine)


def run(plan: Evaluate) -> float:
    """Examines the pilot, and logs the scores to MLflow."""
    tracker = tracking.Tracker(plan.experiment)  # a store that is out of reach is found before any flying
    cost = examine(plan)
    tracking.log_exam(tracker, plan.out, plan.policy_folder)
    return cost


def examine(plan: Evaluate) -> float:
    """Examines the pilot, and returns 100 less its score. A study logs its evaluations when it reports."""
    exam, pilot = plan.flown_exam, plan.make_pilot()
    weights = run_folder.fingerprint(plan.policy_folder) if plan.policy_folder else None
    terminal.announce(plan.simulator, plan.episodes * exam.duration_s, plan.episodes)
    plan.save()
    plan.save_sources()
    rngs = functools.partial(Draw.EXAM.rng, plan.seed)
    view = plan.open_view(exam.set_up(plan.task).reward, plan.view_port) if plan.view else nullcontext()
    with view as live:
        result = take_exams(pilot, weights, plan, [exam], plan.episodes, rngs, terminal.progress, live=live)

    flown = plan.to_tree() | {"exam": plain(exam)}
    record = {
        "policy_sha256": weights,
        "where": keys.place(flown),
        "pilot": policies.label(plan.policy),
        "sitting": keys.exam(flown),
    }
    write_json(plan.out / run_folder.EXAM, record)
    pictures.of_flight(plan.out, result.first_flight, exam)
    write_json(plan.out / run_folder.METRICS, result.metrics)

    summaries.of_exams(plan.policy, exam, plan.simulator, result.by_exam, result.first_flight)
    print(f"The flights, metrics.json and flight.png are in {plan.out}.")
    return scores.cost(result.by_exam)
