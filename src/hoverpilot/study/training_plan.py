"""The settings of a training run, which conf/train.yaml explains, each with its marks."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, Self

from hoverpilot.common import limits
from hoverpilot.common.marks import MAY_CHANGE, NO_KEY, NOT_EXAM, NOT_TRAINING
from hoverpilot.common.validation import IF_SET, Count, Tree
from hoverpilot.envs.settings import Task
from hoverpilot.learning.algorithm import Algorithm, Schedule, Student
from hoverpilot.pilots.pid import Gains
from hoverpilot.study.exam.rules import Exam, ScorecardExam
from hoverpilot.study.plans import Flying
from hoverpilot.task import Feature, RewardConfig

MAX_RUNS = 100
TERMS = "reward.terms."


@dataclass(frozen=True, kw_only=True)
class TrainingPlan(Flying):
    name: Annotated[str | None, NOT_EXAM]
    reward: Annotated[RewardConfig, NOT_EXAM]
    algo: Annotated[Algorithm, NOT_EXAM]
    steps: Annotated[Count, NOT_EXAM, MAY_CHANGE]
    # The budgets that it had before resume= gave it `steps`. Each has a learning-rate schedule of its own.
    earlier_steps: Annotated[tuple[Count, ...], IF_SET, NOT_EXAM, MAY_CHANGE] = ()
    # Of a sweep or an ablation, and never of its runs.
    seeds: Annotated[limits.Jobs | Literal["auto"] | None, IF_SET, NO_KEY, MAY_CHANGE] = None
    max_runs: Annotated[limits.Jobs, NO_KEY, MAY_CHANGE] = MAX_RUNS
    schedule: Annotated[Schedule, NOT_EXAM]
    routine_features: Annotated[tuple[Feature, ...], NOT_EXAM]
    body_axes: Annotated[bool, NOT_EXAM]
    student: Annotated[Student | None, NOT_EXAM]
    init: Annotated[str | None, NOT_EXAM]
    init_design: Annotated[str | None, IF_SET, NO_KEY] = None  # it stands for `init` in the training key
    exam: Exam
    scorecard: Annotated[dict[str, ScorecardExam], NO_KEY] = field(default_factory=dict)
    episodes: Annotated[limits.Episodes, NO_KEY]
    draws: Annotated[Literal["exam", "trial", "final"], NOT_TRAINING]
    pid: Annotated[Gains, NO_KEY]
    resume: Annotated[Path | None, NO_KEY]
    rerun: Annotated[str | None, NO_KEY]
    experiment: Annotated[str, NO_KEY]
    parent_run: Annotated[str | None, NO_KEY] = None  # in MLflow, for a job of a study
    why_steps: Annotated[str, NO_KEY] = "as set"

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        plan = super().from_tree(tree)
        if plan.earlier_steps[-1:] == (plan.steps,):  # it goes on to the budget that it had
            return replace(plan, earlier_steps=plan.earlier_steps[:-1])
        return plan

    @property
    def budgets(self) -> list[int]:
        """The steps that it trains up to, one after another."""
        return [*(steps for steps in self.earlier_steps if steps < self.steps), self.steps]

    @property
    def design(self) -> str:
        return self.name or self.reward.name

    @property
    def label(self) -> str:
        """MLflow's UI cuts off the end, so a search's long seeds come last."""
        parts = [self.design, self.algo.name]
        parts.insert(0 if self.seed < 100_000 else 2, f"seed{self.seed}")
        terms = [one.removeprefix(TERMS) for one in self.overrides if re.match(rf"{TERMS}\w+\.weight=", one)]
        return " ".join(["-".join(parts), *terms])

    @property
    def task(self) -> Task:
        env = replace(self.env, observation=self.env.observation.with_features(self.routine_features))
        return Task(env, self.reward, self.aircraft)

    @property
    def listed_exams(self) -> dict[str, Exam]:
        """Those of the scorecard that are not skipped, by name, with `exam` in place of its namesake."""
        listed: dict[str, Exam] = {exam.name: exam for exam in self.scorecard.values() if not exam.skip}
        return (listed | {self.exam.name: self.exam}) if listed else {}

    @property
    def exams(self) -> list[Exam]:
        """All that the policy takes, with `exam` first."""
        return [self.exam, *(exam for exam in self.listed_exams.values() if exam is not self.exam)]
