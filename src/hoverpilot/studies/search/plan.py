"""The plan of `search`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from hoverpilot.common import limits, run_folder
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.common.validation import Tree, flatten, key_of
from hoverpilot.errors import ConfigError
from hoverpilot.exams import scores
from hoverpilot.jobs import resuming
from hoverpilot.jobs.train_plan import Train
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.plans.base import Unused
from hoverpilot.studies.search import space
from hoverpilot.studies.search.journal import Journal
from hoverpilot.task import RewardConfig

PLAN = run_folder.plan_file("search")
# Far from the seeds that people type, which the found design can then be checked on.
TRIAL_SEEDS, FINAL_SEEDS, SEEDS_A_SEARCH = 1_000_000_000, 2_000_000_000, 200_000


@dataclass(frozen=True, kw_only=True)
class Search(Train):
    WRITES = (PLAN, run_folder.METRICS, run_folder.RUN, run_folder.CHECKPOINT, "reward")
    search: space.Space
    trials: Annotated[limits.Jobs, MAY_CHANGE]
    finalists: limits.Repeats
    final_seeds: Annotated[limits.Repeats, MAY_CHANGE]
    workers: limits.Repeats | None
    rank_by: str

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        exam = flatten(tree).get("exam.name")
        is_chosen = exam != "calm" or "exam" in map(key_of, tree["overrides"])
        return super().nulls(tree) | {
            "rank_by": exam if is_chosen or not tree.get("scorecard") else "scorecard"
        }

    @property
    def launches(self) -> bool:
        return True

    @cached_property
    def unit(self) -> float:
        return unit_of(self.task)

    @property
    def start(self) -> RewardConfig:
        """The design to start from, with any helper terms that it lacks switched off."""
        return self.search.extended(self.reward)

    @property
    def dimensions(self) -> dict[str, space.Range]:
        return self.search.dimensions(self.reward, self.unit)

    def journal(self, seed: int = 0) -> Journal:
        return Journal(self.out, self.dimensions, seed, self.search.goal)

    def seed_of(self, base: int, number: int) -> int:
        return base + (self.seed * SEEDS_A_SEARCH + number) % TRIAL_SEEDS

    def unused(self) -> Unused:
        unused = super().unused() | {"draws": "a search has draws of its own", "seeds": "it has final_seeds="}
        unused["baseline"] = "a search compares its finalists with its start"
        for name in self.search.helpers_in(self.reward):
            for part in ("power", "cap", "params"):
                unused[f"search.helpers.{name}.{part}"] = "the start has such a term, and keeps its own shape"
        return unused

    def check(self) -> None:
        if self.simulator.name != "twin":
            raise ConfigError(
                "simulator: a search trains dozens of policies, which only the twin has time for."
            )
        exams = [exam.name for exam in self.exams] + [scores.SCORECARD] * bool(self.listed_exams)
        if self.rank_by not in exams:
            raise ConfigError(f"rank_by: {self.rank_by} is not an exam that the policies take.")
        try:
            self.search.dimensions(self.reward)
            if goal := self.search.goal:
                goal.require_measured_in(exams, [exam.name for exam in self.exams if exam.ladder])
        except ValueError as error:
            raise ConfigError(str(error)) from None
        self.stage(Train, resume=None).check()
        if self.resume:
            resuming.require_same_run(self)
            resuming.require_no_less(self, "steps", "final_seeds")
            resuming.require_more(self, "trials", "steps", "final_seeds")
