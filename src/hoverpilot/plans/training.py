"""The settings of a training run, which conf/train.yaml explains, each with its marks."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from annotated_types import Ge, Le

from hoverpilot.common import limits
from hoverpilot.common.marks import MAY_CHANGE, NO_KEY, NOT_EXAM, NOT_TRAINING
from hoverpilot.common.validation import IF_SET, Count, Positive, Tree, parse
from hoverpilot.envs.settings import Task
from hoverpilot.exams.audit import checks
from hoverpilot.exams.audit.sample_flights import Sample, fly_samples
from hoverpilot.exams.rules import Exam, ScorecardExam
from hoverpilot.learning.algorithm import Algorithm, Schedule, Student
from hoverpilot.pilots.pid import Gains
from hoverpilot.plans import naming
from hoverpilot.plans.base import Flying
from hoverpilot.task import Feature, RewardConfig

MAX_RUNS = 100


@dataclass(frozen=True, kw_only=True)
class TrainingPlan(Flying):
    name: Annotated[str | None, NOT_EXAM]
    reward: Annotated[RewardConfig, NOT_EXAM]
    algo: Annotated[Algorithm, NOT_EXAM]
    steps: Annotated[int, Ge(0), NOT_EXAM, MAY_CHANGE]
    flights: Annotated[Path | None, IF_SET, NO_KEY, MAY_CHANGE] = None
    flights_sha256: Annotated[str | None, IF_SET, NOT_EXAM] = (
        None  # it stands for `flights` in the training key
    )
    # If it was trained on to `steps`, the steps that it was first given. Its learning rate fell twice.
    extended_from: Annotated[Count | None, IF_SET, NOT_EXAM, MAY_CHANGE] = None
    # These five are set for a sweep or an ablation, and never for one of its runs.
    seeds: Annotated[limits.Jobs | Literal["auto"] | None, IF_SET, NO_KEY, MAY_CHANGE] = None
    max_runs: Annotated[limits.Jobs, NO_KEY, MAY_CHANGE] = MAX_RUNS
    rank_by: Annotated[str | None, IF_SET, NO_KEY, MAY_CHANGE] = None
    baseline: Annotated[str | None, IF_SET, NO_KEY, MAY_CHANGE] = None
    margin: Annotated[Positive | None, IF_SET, NO_KEY, MAY_CHANGE] = None
    schedule: Annotated[Schedule, NOT_EXAM]
    routine_features: Annotated[tuple[Feature, ...], NOT_EXAM]
    body_axes: Annotated[bool, NOT_EXAM]
    student: Annotated[Student | None, NOT_EXAM]
    init: Annotated[str | None, NOT_EXAM]
    init_design: Annotated[str | None, IF_SET, NO_KEY] = None  # it stands for `init` in the training key
    exam: Exam
    scorecard: Annotated[dict[str, ScorecardExam], NO_KEY] = field(default_factory=dict)
    episodes: Annotated[int, Ge(0), Le(limits.EPISODES), NO_KEY]
    draws: Annotated[Literal["exam", "trial", "final"], NOT_TRAINING]
    pid: Annotated[Gains, NO_KEY]
    resume: Annotated[Path | None, NO_KEY]
    rerun: Annotated[str | None, NO_KEY]
    experiment: Annotated[str, NO_KEY]
    parent_run: Annotated[str | None, NO_KEY] = None  # in MLflow, for a job of a study

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        """An exam on the scorecard is named after its key there, unless it has a name."""
        exams = parse(dict[str, Tree], tree.get("scorecard", {}), "scorecard")
        named = {key: {"name": key} | exam for key, exam in exams.items()}
        return super().from_tree(tree | {"scorecard": named})

    def as_one_run(self) -> Self:
        """The plan as a job of a study, without the settings that belong to the whole study."""
        unranked = replace(self, rank_by=None, baseline=None, margin=None)
        return replace(unranked, seeds=None, max_runs=MAX_RUNS, extended_from=None)

    def audit(self, design: RewardConfig) -> checks.Report:
        """A quick audit of a design, in this plan's task."""
        return checks.examine(design, self.sample_flights, self.exam, self.algo.gamma)

    @cached_property
    def sample_flights(self) -> list[Sample]:
        """The short flights of `audit`. They do not depend on the reward."""
        return fly_samples(
            self.task, self.exam, self.pid, 0, action_repeat=self.algo.action_repeat, quick=True
        )

    @property
    def flies(self) -> bool:
        """Whether it needs its simulator at all. With flights=, it may only learn on the ground."""
        return bool(self.steps or self.episodes)

    @property
    def design(self) -> str:
        return self.name or self.reward.name

    @property
    def label(self) -> str:
        return naming.of_run(self.to_tree())

    @property
    def task(self) -> Task:
        env = replace(self.env, observation=self.env.observation.with_features(self.routine_features))
        return Task(env, self.reward, self.aircraft)

    @property
    def listed_exams(self) -> dict[str, Exam]:
        """The scorecard's exams that are not skipped, by name, with `exam` in place of its namesake."""
        listed: dict[str, Exam] = {exam.name: exam for exam in self.scorecard.values() if not exam.skip}
        return (listed | {self.exam.name: self.exam}) if listed else {}

    @property
    def exams(self) -> list[Exam]:
        """Every exam that the policy takes after training, with `exam` first."""
        if not self.episodes:
            return []
        return [self.exam, *(exam for exam in self.listed_exams.values() if exam is not self.exam)]
