"""Runs an ablation: trains the design with each change, and reports what each is worth."""

import contextlib
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path

from hoverpilot import tracking
from hoverpilot.common import run_folder
from hoverpilot.jobs import engine, train
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.jobs.train_plan import Train
from hoverpilot.plans import records, study_list
from hoverpilot.plans.study_list import Ranking
from hoverpilot.plans.training import TrainingPlan
from hoverpilot.reports import charts, leaderboard, next_step, paper, phrases, verdict
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.names import listed
from hoverpilot.reports.runs import Run
from hoverpilot.studies import compare, design_file, rounds
from hoverpilot.studies.ablation import switched, variants
from hoverpilot.studies.ablation.answers import Ablated, Answers
from hoverpilot.studies.ablation.plan import PLAN, RUNS, SMALLEST, Ablate
from hoverpilot.studies.ablation.screening import Screening, Trial
from hoverpilot.studies.ablation.variants import Variant

BASELINE, SWITCHED = "baseline", "switched"


def run(plan: Ablate, launcher: Launcher) -> None:
    tried = {variant: one for variant, one in plan.variants.items() if isinstance(one, Train)}
    refused = {variant.name: str(why) for variant, why in plan.variants.items() if variant not in tried}
    left_out = [f"{name} is left out: {why.splitlines()[0]}" for name, why in refused.items()]
    ablation = _Ablation(replace(plan, out=launcher.out), launcher)
    if plan.seeds == "auto" and not plan.vary:
        ablation.switch_terms(list(tried), left_out)
    else:
        ablation.change_in_turn(tried, left_out)


class _Ablation:
    def __init__(self, plan: Ablate, launcher: Launcher) -> None:
        self._plan, self._launcher = plan, launcher
        # If the ablation began with a fixed number of seeds, a resume with `auto` keeps them all.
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
        runs = rounds.first_round(plan, runs, beside, self._launcher.suited_to([plan]).width)
        with self._begun() as mlflow:
            runs = rounds.until_settled(plan, runs, beside, self._train, self._compare)
            compared = self._compare(runs)
            if not plan.vary:
                compared = Ablated(**{one.name: getattr(compared, one.name) for one in fields(compared)})
            self._report(compared, list(tried), mlflow, notes)

    def switch_terms(self, tried: list[Variant], notes: list[str]) -> None:
        plan, runs = self._plan, dict[Trial, Run]()
        screening = Screening([variant.subject for variant in tried], plan.margin)
        every_round = screening.rounds(
            plan.max_runs, lambda some: any(runs[one].has_learnt for one in some), self._seeds
        )
        plans = {trial: self._run_without(trial) for trial in next(every_round)}
        rounds.announce(plan, [*plans.values()], self._launcher.suited_to([plan]).width)
        with self._begun() as mlflow:
            while len(plans) > len(runs):
                self._train([*plans.values()])
                compared = self._compare([*plans.values()])
                by_folder = {run.folder: run for design in compared.designs for run in design.runs}
                runs |= {trial: by_folder[one.out] for trial, one in plans.items()}
                screening.scores = switched.values_of(runs, compared.ranked_by, "score")
                plans |= {trial: self._run_without(trial) for trial in next(every_round, [])}
            by_term = switched.by_term(compared, screening, runs)
            notes = [*notes, *by_term.method()]
            self._report(by_term, tried, mlflow, notes, by_term.about_terms_together(), screening.spare())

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
    def _begun(self) -> Iterator["tracking.Run"]:
        plan = self._plan
        leaderboard.require_possible(Ranking(plan.rank_by), [study_list.Job.of(plan.changed({}))])
        run_folder.update_record(plan.out, seeds=self._seeds)
        plan.save()
        study_list.set_ranking(plan.out, Ranking(plan.rank_by, plan.design, plan.margin))
        with tracking.Tracker(plan.experiment).study(plan.out, "ablate") as mlflow:
            self._parent_run = mlflow.id
            yield mlflow

    def _train(self, runs: list[Train]) -> None:
        runs = [replace(one, parent_run=self._parent_run) for one in runs]
        engine.run(runs, train.train_briefly, self._launcher, f"To go on: {self._plan.to_resume()}")

    def _compare(self, runs: list[Train]) -> Comparison:
        return leaderboard.load(self._plan.out, [one.out for one in runs])

    def _report(
        self,
        compared: Comparison,
        tried: list[Variant],
        mlflow: "tracking.Run",
        notes: list[str],
        together: str = "",
        spare: list[str] | None = None,
    ) -> None:
        plan, answers = self._plan, Answers(compared, tried)
        sentences = [answers.headline(), verdict.failures(compared, compared.reference), together]
        if not plan.vary and compared.has_learnt:
            sentences.append(self._write_smallest(answers.spare() if spare is None else spare, mlflow))
        sentences.append(next_step.of(compared, plan.max_runs))
        curves = answers.curves()
        figures = {"effects": charts.forest(compared), "scores": charts.seeds(compared)} | curves
        mlflow.log_files([paper.write_table(plan.out, compared)])
        mlflow.log_folder(paper.write_figures(plan.out, figures))
        files = f"For a paper, {paper.TABLE} has these effects, and {paper.FIGURES}/ has the figures."
        header = verdict.Row("Change", "Effect (95% interval)", "Reading", "Why", "What to try")
        said = verdict.Verdict(
            [*filter(None, sentences)], header, [*answers.rows()], [*compared.notes, *notes, files]
        )
        compare.publish(
            compared, plan.out, mlflow, said, template="ablation.html.j2", levels=[*curves.values()]
        )

    def _write_smallest(self, spare: list[str], mlflow: "tracking.Run") -> str:
        plan = self._plan
        in_use = {name: term for name, term in plan.reward.terms.items() if term.weight or term.ramp}
        kept = {name: term for name, term in in_use.items() if name not in spare}
        lacks = f"It is {plan.design} without {listed(spare)}." if spare else "No term is shown to be spare."
        smallest = replace(plan.reward, terms=kept)
        design_file.write(plan, SMALLEST, smallest, f"From `hoverpilot ablate`. {lacks}")
        mlflow.log_files([plan.out / SMALLEST])
        if not spare:
            return ""
        return (
            f"{phrases.code(SMALLEST)} leaves out {verdict.some(spare)}, and is shown to score as well, "
            f"within {plan.margin:g} points."
        )
