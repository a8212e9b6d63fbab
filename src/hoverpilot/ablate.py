"""Find what each term of a reward is worth, by training without it.

  hoverpilot ablate reward=classic                                  each term off in turn
  hoverpilot ablate reward=classic "vary=[position_penalty.weight]"  each key at several levels
  hoverpilot ablate resume=DIR seeds=10                             more seeds; nothing finished trains again

Beside report.html, it writes runs.csv, effects.csv, table.tex and figures/. Also: levels= margin= and any key
of `train`.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Annotated

from hoverpilot import cli, compare, engine, train
from hoverpilot.common import limits, run_folder
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.common.validation import NonNegative, Positive, with_changes
from hoverpilot.config import resuming
from hoverpilot.config.checking import reason_unused
from hoverpilot.errors import ConfigError
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.study import tracking
from hoverpilot.study.ablation import variants
from hoverpilot.study.ablation.answers import Answers
from hoverpilot.study.ablation.variants import Variant
from hoverpilot.study.plans import Unused
from hoverpilot.study.report import charts, comparison, paper, verdict
from hoverpilot.train import Train

RUNS, BASELINE = "runs", "baseline"


@dataclass(frozen=True, kw_only=True)
class Ablate(Train):
    WRITES = (run_folder.plan_file("ablate"), run_folder.METRICS, run_folder.RUN, run_folder.CHECKPOINT, RUNS)
    seeds: Annotated[limits.Jobs, MAY_CHANGE]
    vary: tuple[str, ...]
    levels: tuple[NonNegative, ...]
    margin: Annotated[Positive, MAY_CHANGE]

    @property
    def launches(self) -> bool:
        return True

    @cached_property
    def variants(self) -> dict[Variant, Train | ConfigError]:
        """Each with its plan, or with the reason why it cannot be trained."""
        shared = {one.name for one in fields(Train)}
        tree = {key: value for key, value in self.to_tree().items() if key in shared} | {"out": self.out}
        asked = variants.each_term_off(self.reward)
        if self.vary:
            asked = variants.each_at_levels(self.reward, tree, self.vary, self.levels)
        limits.require_jobs((len(asked) + 1) * self.seeds)
        plans: dict[Variant, Train | ConfigError] = {}
        for variant in asked:
            try:
                plan = Train.from_tree(with_changes(tree, variant.changes | {"name": variant.name}))
                plans[variant] = replace(plan, sources=self.sources, why_steps=self.why_steps)
                plan.check()
                unit_of(plan.task)
            except ConfigError as error:
                plans[variant] = error
        return plans

    def unused(self) -> Unused:
        return super().unused() | ({} if self.vary else {"levels": "vary= is empty"})

    def check(self) -> None:
        self.stage(Train, resume=None).check()
        for key in self.vary:
            if reason := reason_unused(key, self.unused()):
                raise ConfigError(f"vary: {key} would have no effect, as {reason}.")
        if not any(isinstance(plan, Train) for plan in self.variants.values()):
            why = next(iter(self.variants.values()), "The design has no term, or levels= has none but 1.")
            raise ConfigError(f"There is no change to try. {why}")
        if self.resume:
            resuming.require_same_run(self)
            resuming.require_no_less(self, "seeds", "steps")


def run(plan: Ablate, launcher: engine.Launcher) -> None:
    tried = {variant: one for variant, one in plan.variants.items() if isinstance(one, Train)}
    left_out = [
        f"{variant.name} is left out: {str(why).splitlines()[0]}"
        for variant, why in plan.variants.items()
        if variant not in tried
    ]
    designs = {BASELINE: plan.stage(Train, name=plan.design)}
    designs |= {variant.folder: one for variant, one in tried.items()}
    runs = [
        replace(design, seed=seed, out=launcher.out / RUNS / folder / f"seed{seed}", resume=plan.resume)
        for seed in range(plan.seed, plan.seed + plan.seeds)
        for folder, design in designs.items()
    ]
    plan.save()
    with train.grouped(runs, plan.out, "ablate", launcher.width) as (runs, mlflow):
        runs = engine.run(runs, train.train_briefly, launcher, f"Continue with resume={plan.out}")
        compared = comparison.load(
            plan.out, [one.out for one in runs], baseline=plan.design, margin=plan.margin
        )
        _report(plan, replace(compared, notes=(*compared.notes, *left_out)), list(tried), mlflow)


def _report(
    plan: Ablate, compared: comparison.Comparison, tried: list[Variant], mlflow: "tracking.Run"
) -> None:
    answers = Answers(compared, tried)
    findings, curves = answers.sentences(), answers.curves()
    if any(effect.reading == "unknown" for effect in compared.effects.values()):
        more = verdict.resume_command(compared, f"seeds={max(2 * plan.seeds, 5)}")
        findings.append(f"More seeds would narrow the intervals: `{more}`.")
    figures = {"effects": charts.forest(compared), "scores": charts.seeds(compared)} | curves
    mlflow.log_files([paper.write_table(plan.out, compared)])
    mlflow.log_folder(paper.write_figures(plan.out, figures))
    score = compared.reference.means(compared.ranked_by)[compared.metric]
    headline = f"{plan.design} scores {score:.1f} on {verdict.title(compared.ranked_by)}."
    findings += verdict.still_improving(compared)
    template = "ablation/ablation.html.j2"
    compare.publish(
        compared, plan.out, mlflow, headline, findings, template=template, levels=[*curves.values()]
    )


COMMAND = cli.Command(Ablate, run)

if __name__ == "__main__":
    cli.main("ablate")
