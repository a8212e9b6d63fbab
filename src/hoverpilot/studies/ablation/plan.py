"""The plan of `ablate`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from hoverpilot.common import limits, run_folder
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.common.validation import NonNegative, Positive, Tree, with_changes
from hoverpilot.errors import ConfigError
from hoverpilot.jobs import resuming
from hoverpilot.jobs.train_plan import Train
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.plans.base import Unused, reason_unused
from hoverpilot.studies.ablation import variants
from hoverpilot.studies.ablation.variants import Variant

PLAN = run_folder.plan_file("ablate")
RUNS, SMALLEST = "runs", "reward/smallest.yaml"


@dataclass(frozen=True, kw_only=True)
class Ablate(Train):
    WRITES = (PLAN, run_folder.METRICS, run_folder.RUN, run_folder.CHECKPOINT, RUNS, SMALLEST)
    vary: tuple[str, ...]
    levels: tuple[NonNegative, ...]
    margin: Annotated[Positive, MAY_CHANGE]

    @property
    def launches(self) -> bool:
        return True

    def changed(self, changes: Tree) -> Train:
        """Returns the plan of one training run, with new values for these dotted keys."""
        tree = self.stage(Train).as_one_run().to_tree() | {"out": self.out}
        plan = Train.from_tree(with_changes(tree, changes))
        return replace(plan, sources=self.sources, hydra=self.hydra, regime=self.regime)

    @cached_property
    def variants(self) -> dict[Variant, Train | ConfigError]:
        """Each change to try, with its plan or with the reason why it cannot be trained."""
        asked = variants.each_term_off(self.reward)
        if self.vary:
            asked = variants.each_at_levels(self.reward, self.to_tree(), self.vary, self.levels)
        limits.require_jobs((len(asked) + 1) * (self.seeds if isinstance(self.seeds, int) else 1))
        plans: dict[Variant, Train | ConfigError] = {}
        for variant in asked:
            try:
                plans[variant] = plan = self.changed(variant.changes | {"name": variant.name})
                plan.check()
                unit_of(plan.task)
            except ConfigError as error:
                plans[variant] = error
        return plans

    def unused(self) -> Unused:
        unused = super().unused() | {"baseline": "an ablation compares each change with the whole design"}
        return unused | ({} if self.vary else {"levels": "vary= is empty"})

    def check(self) -> None:
        self.stage(Train, resume=None).check()
        if not self.seeds:
            raise ConfigError("seeds: give `auto` or a number.")
        for key in self.vary:
            if reason := reason_unused(key, self.unused()):
                raise ConfigError(f"vary: {key} would have no effect, as {reason}.")
        if not any(isinstance(plan, Train) for plan in self.variants.values()):
            why = next(iter(self.variants.values()), "The design has no term, or levels= has none but 1.")
            raise ConfigError(f"There is no change to try. {why}")
        if self.resume:
            resuming.require_same_run(self)
            resuming.require_no_less(self, "seeds", "max_runs", "steps")
