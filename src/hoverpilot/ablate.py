"""Find what each term of a reward is worth, by training without it.

  hoverpilot ablate reward=classic                                  until each term is settled
  hoverpilot ablate reward=classic seeds=5                          each term off in turn, on five seeds
  hoverpilot ablate reward=classic "vary=[position_penalty.weight]"  each key at several levels
  hoverpilot ablate resume=DIR max_runs=200                         more runs; nothing finished trains again

Beside report.html, it writes runs.csv, effects.csv, table.tex, figures/ and reward/smallest.yaml.
Also: levels= margin= and any key of `train`.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from hoverpilot import cli, compare, engine, rounds, train
from hoverpilot.common import limits, run_folder
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.common.validation import NonNegative, Positive, Tree, with_changes
from hoverpilot.config import resuming
from hoverpilot.config.checking import reason_unused
from hoverpilot.errors import ConfigError
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.study import design_file, records, tracking
from hoverpilot.study.ablation import switched, variants
from hoverpilot.study.ablation.answers import Answers
from hoverpilot.study.ablation.screening import Screening, Trial
from hoverpilot.study.ablation.variants import Variant
from hoverpilot.study.plans import Unused
from hoverpilot.study.report import charts, comparison, paper, verdict
from hoverpilot.study.report.names import listed
from hoverpilot.study.report.runs import Run
from hoverpilot.study.training_plan import MAX_RUNS, TrainingPlan
from hoverpilot.train import Train

PLAN = run_folder.plan_file("ablate")
RUNS, BASELINE, SWITCHED, SMALLEST = "runs", "baseline", "switched", "reward/smallest.yaml"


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
        """The plan of one of its runs, with new values for these dotted keys."""
        tree = self.stage(Train, seeds=None, max_runs=MAX_RUNS).to_tree() | {"out": self.out}
        plan = Train.from_tree(with_changes(tree, changes))
        return replace(plan, sources=self.sources, why_steps=self.why_steps)

    @cached_property
    def variants(self) -> dict[Variant, Train | ConfigError]:
        """Each with its plan, or with the reason why it cannot be trained."""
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
        return super().unused() | ({} if self.vary else {"levels": "vary= is empty"})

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


def run(plan: Ablate, launcher: engine.Launcher) -> None:
    tried = {variant: one for variant, one in plan.variants.items() if isinstance(one, Train)}
    refused = {variant.name: str(why) for variant, why in plan.variants.items() if variant not in tried}
    left_out = [f"{name} is left out: {why.splitlines()[0]}" for name, why in refused.items()]
    ablation = _Ablation(replace(plan, out=launcher.out), launcher)
    if plan.seeds == "auto" and not plan.vary:
        ablation.switch_terms(list(tried), left_out)
    else:
        ablation.change_in_turn(tried, left_out)


class _Ablation:
    def __init__(self, plan: Ablate, launcher: engine.Launcher) -> None:
        self._plan, self._launcher = plan, launcher
        # If it began with a number of seeds, `auto` goes on from all of those.
        before = records.read_plan(plan.out, PLAN)["seeds"] if plan.resume else 1
        self._seeds = run_folder.record(plan.out).get("seeds", 1) if before == "auto" else before

    def change_in_turn(self, tried: dict[Variant, Train], notes: list[str]) -> None:
        plan = self._plan
        designs = {BASELINE: plan.changed({"name": plan.design})}
        designs |= {variant.folder: one for variant, one in tried.items()}
        runs = [self._run_of(design, folder, plan.seed) for folder, design in designs.items()]

        def beside(run: TrainingPlan, seed: int) -> Path:
            return run.out.with_name(f"seed{seed}")

        runs = rounds.with_seeds(runs, range(plan.seed, plan.seed + self._seeds), beside)
        runs = rounds.first_round(plan, runs, beside, self._launcher.width)
        with self._begun(runs) as mlflow:
            runs = rounds.until_settled(plan, runs, beside, self._train, self._compare)
            compared = self._compare(runs)
            self._report(replace(compared, notes=(*compared.notes, *notes)), list(tried), mlflow)

    def switch_terms(self, tried: list[Variant], notes: list[str]) -> None:
        plan, runs = self._plan, dict[Trial, Run]()
        screening = Screening([variant.subject for variant in tried], plan.margin)
        every_round = screening.rounds(
            plan.max_runs, lambda some: any(runs[one].has_learnt for one in some), self._seeds
        )
        plans = {trial: self._run_without(trial) for trial in next(every_round)}
        rounds.announce(plan, [*plans.values()], self._launcher.width)
        with self._begun([*plans.values()]) as mlflow:
            while len(plans) > len(runs):
                plans = dict(zip(plans, self._train([*plans.values()]), strict=True))
                compared = self._compare([*plans.values()])
                by_folder = {run.folder: run for design in compared.designs for run in design.runs}
                runs |= {trial: by_folder[one.out] for trial, one in plans.items()}
                screening.scores = switched.values_of(runs, compared.ranked_by, "score")
                plans |= {trial: self._run_without(trial) for trial in next(every_round, [])}
            by_term = switched.by_term(replace(compared, notes=(*compared.notes, *notes)), screening, runs)
            self._report(by_term, tried, mlflow, by_term.sentences(), screening.spare())

    def _run_without(self, trial: Trial) -> Train:
        plan = self._plan
        off = [term for term in plan.reward.terms if term in trial.off]
        changes = {key: value for term in off for key, value in variants.switched_off(term).items()}
        design = plan.changed(changes | {"name": f"without {', '.join(off)}" if off else plan.design})
        folder = BASELINE if not off else f"{off[0]}-x0" if len(off) == 1 else SWITCHED
        return self._run_of(design, folder, plan.seed + trial.seed)

    def _run_of(self, design: Train, folder: str, seed: int) -> Train:
        out = self._plan.out / RUNS / folder / f"seed{seed}"
        return replace(design, seed=seed, out=out, resume=self._plan.resume)

    @contextlib.contextmanager
    def _begun(self, first: list[Train]) -> Iterator["tracking.Run"]:
        run_folder.update_record(self._plan.out, seeds=self._seeds)
        self._plan.save()
        with train.grouped(first, self._plan.out, "ablate", self._launcher.width) as (_, mlflow):
            self._parent_run = mlflow.id
            yield mlflow

    def _train(self, runs: list[Train]) -> list[Train]:
        runs = [replace(one, parent_run=self._parent_run) for one in runs]
        return engine.run(runs, train.train_briefly, self._launcher, f"Continue with resume={self._plan.out}")

    def _compare(self, runs: list[Train]) -> comparison.Comparison:
        plan = self._plan
        return comparison.load(plan.out, [one.out for one in runs], baseline=plan.design, margin=plan.margin)

    def _report(
        self,
        compared: comparison.Comparison,
        tried: list[Variant],
        mlflow: "tracking.Run",
        more_findings: Sequence[str] = (),
        spare: list[str] | None = None,
    ) -> None:
        plan, answers = self._plan, Answers(compared, tried)
        findings, curves = [*answers.sentences(), *more_findings], answers.curves()
        if not plan.vary and compared.has_learnt:
            findings.append(self._write_smallest(answers.spare() if spare is None else spare, mlflow))
        if not compared.has_learnt:
            findings = [verdict.needs_steps(compared)]
        elif any(effect.reading == "unknown" for effect in compared.effects.values()):
            command = verdict.more_seeds(compared, plan.max_runs)
            findings.append(f"More runs would settle what is open: `{command}`.")
        figures = {"effects": charts.forest(compared), "scores": charts.seeds(compared)} | curves
        mlflow.log_files([paper.write_table(plan.out, compared)])
        mlflow.log_folder(paper.write_figures(plan.out, figures))
        findings += verdict.still_improving(compared) if compared.has_learnt else []
        findings.append(
            f"For a paper, `{paper.TABLE}` has these effects, and `{paper.FIGURES}/` has the figures."
        )
        page = {"template": "ablation/ablation.html.j2", "levels": [*curves.values()]}
        compare.publish(compared, plan.out, mlflow, answers.headline(), findings, **page)

    def _write_smallest(self, spare: list[str], mlflow: "tracking.Run") -> str:
        plan = self._plan
        in_use = {name: term for name, term in plan.reward.terms.items() if term.weight or term.ramp}
        kept = {name: term for name, term in in_use.items() if name not in spare}
        lacks = f"It is {plan.design} without {listed(spare)}." if spare else "No term is shown to be spare."
        smallest = replace(plan.reward, terms=kept)
        design_file.write(plan, SMALLEST, smallest, f"From `hoverpilot ablate`. {lacks}")
        mlflow.log_files([plan.out / SMALLEST])
        as_well = f"is shown to score as well, within {plan.margin:g} points"
        return f"`{SMALLEST}` is the smallest design that {as_well}. {lacks}"


COMMAND = cli.Command(Ablate, run)

if __name__ == "__main__":
    cli.main("ablate")
