"""A comparison as files for programs: metrics.json, runs.csv, effects.csv, and the data of DVC's plots."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_csv, write_json
from hoverpilot.common.validation import Tree
from hoverpilot.study.report.comparison import METRICS, Comparison, Design

RUNS, EFFECTS = "runs.csv", "effects.csv"


def write_all(out: Path, compared: Comparison) -> list[Path]:
    """Returns the files that belong beside the report."""
    write_csv(out / RUNS, list(_run_rows(compared)))
    if compared.baseline:
        columns = ("design", "score", "effect", "low", "high", "reading")
        write_csv(out / EFFECTS, list(_effect_rows(compared)), columns)
    _write_plots(out / "plots", compared)
    write_json(out / run_folder.METRICS, _means(compared))
    return [out / name for name in (RUNS, EFFECTS, run_folder.METRICS) if (out / name).exists()]


def column(place: str, metric: str) -> str:
    return f"{place.removeprefix('twin/')}/{metric}"


def mean_curve(design: Design, key: str) -> list[tuple[int, float]]:
    steps, values = design.curve(key)
    return (
        [*zip(steps.astype(int).tolist(), np.nanmean(values, axis=0).tolist(), strict=True)]
        if len(steps)
        else []
    )


def _means(compared: Comparison) -> Tree:
    """Each design's, by simulator and exam."""
    designs: Tree = {}
    for rank, design in enumerate(compared.designs, start=1):
        designs[design.name] = {"rank": rank}
        for where in dict.fromkeys([compared.ranked_by, *compared.places]):
            if means := design.means(where):
                designs[design.name][where or "own"] = {
                    name: mean and round(mean, 4) for name, mean in means.items()
                }
    return designs


def _run_rows(compared: Comparison) -> Iterator[Tree]:
    differences = compared.differences
    for index, design in enumerate(compared.designs):
        for run in design.runs:
            row = {"design": design.name, "seed": run.config["seed"], "steps": run.steps, "folder": run.name}
            row |= {key: values[index] for key, values in differences.items() if key != "steps"}
            row["steps_to_pass"] = run.steps_to_pass
            for place in compared.places:
                row |= {column(place, metric): value for metric, value in run.scores.get(place, {}).items()}
            yield row


def _effect_rows(compared: Comparison) -> Iterator[Tree]:
    for design in compared.effects:
        for place in compared.places:
            for metric in METRICS:
                if effect := compared.effect(design, place, metric):
                    yield {"design": design.name, "score": column(place, metric)} | vars(effect)


def _write_plots(folder: Path, compared: Comparison) -> None:
    ranking, learning, terms = list[Tree](), list[Tree](), list[Tree]()
    for design in compared.designs:
        row = {"design": design.name}
        ranking.append(row | {"score": f"{design.means(compared.ranked_by)[compared.metric]:.4g}"})
        learning += [
            row | {"step": step, "score": f"{mean:.4g}"} for step, mean in mean_curve(design, "exam/score")
        ]
        for key in [*design.curve_keys("reward/"), *design.curve_keys("measure/")]:
            every_other = mean_curve(design, key)[::-2][::-1]  # these are kept in git
            terms += [
                row | {"curve": key, "step": step, "value": f"{mean:.4g}"} for step, mean in every_other
            ]
    write_csv(folder / "ranking.csv", ranking)
    write_csv(folder / "learning.csv", learning, ("design", "step", "score"))
    write_csv(folder / "terms.csv", terms, ("design", "curve", "step", "value"))
