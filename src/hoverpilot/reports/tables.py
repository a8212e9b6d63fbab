"""A comparison as tables: metrics.json, runs.csv, effects.csv, and the data of DVC's plots."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_csv, write_json
from hoverpilot.common.validation import Tree
from hoverpilot.exams.scores import Metrics, show
from hoverpilot.reports import phrases
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import METRICS, Design

RUNS, EFFECTS = "runs.csv", "effects.csv"
EFFECT_COLUMNS = ("design", "score", "effect", "low", "high", "reading")


def write_all(out: Path, compared: Comparison) -> list[Path]:
    """Writes every table. Returns the files that belong beside the report."""
    write_csv(out / RUNS, list(run_rows(compared)))
    if compared.baseline:
        write_csv(out / EFFECTS, list(effect_rows(compared)), EFFECT_COLUMNS)
    _write_plots(out / "plots", compared)
    write_json(out / run_folder.METRICS, _means(compared))
    return [out / name for name in (RUNS, EFFECTS, run_folder.METRICS) if (out / name).exists()]


def column(place: str, metric: str) -> str:
    return f"{place.removeprefix('twin/')}/{metric}"


def mean_curve(design: Design, key: str) -> list[tuple[int, float]]:
    steps, values = design.curve(key)
    means = np.nanmean(values, axis=0).tolist() if len(steps) else []
    return list(zip(steps.astype(int).tolist(), means, strict=True))


def _means(compared: Comparison) -> Tree:
    """The content of metrics.json: each design's rank and mean scores, by simulator and exam."""
    designs: Tree = {}
    for design in compared.designs:
        designs[design.name] = {"rank": compared.rank(design)}
        for where in dict.fromkeys([compared.ranked_by, *compared.places]):
            if means := design.means(where):
                rounded = {name: mean and round(mean, 4) for name, mean in means.items()}
                designs[design.name][where or "own"] = rounded
    return designs


def run_rows(compared: Comparison) -> Iterator[Tree]:
    """The rows of runs.csv."""
    compared = compared.as_run
    differences = compared.differences
    for index, design in enumerate(compared.designs):
        for run in design.runs:
            row = {"design": design.name, "seed": run.config["seed"], "steps": run.steps, "folder": run.name}
            row |= {key: values[index] for key, values in differences.items() if key != "steps"}
            row["steps_to_pass"] = run.steps_to_pass
            for place in compared.places:
                row |= {column(place, metric): value for metric, value in run.scores.get(place, {}).items()}
            yield row


def effect_rows(compared: Comparison) -> Iterator[Tree]:
    for design in compared.effects:
        for place in compared.places:
            for metric in METRICS:
                if effect := compared.effect(design, place, metric):
                    yield {"design": design.name, "score": column(place, metric)} | vars(effect)


def _write_plots(folder: Path, compared: Comparison) -> None:
    ranking, learning, terms = list[Tree](), list[Tree](), list[Tree]()
    for design in compared.designs:
        row = {"design": design.name}
        ranking.append(row | {"score": _rounded(compared.mean(design))})
        for step, mean in mean_curve(design, "exam/score"):
            learning.append(row | {"step": step, "score": _rounded(mean)})
        for key in [*design.curve_keys("reward/"), *design.curve_keys("measure/")]:
            every_other = mean_curve(design, key)[::-2][::-1]  # these are kept in git
            for step, mean in every_other:
                terms.append(row | {"curve": key, "step": step, "value": _rounded(mean)})
    ranking += [{"design": pilot, "score": _rounded(one)} for pilot, one in compared.pilots_scores.items()]
    write_csv(folder / "ranking.csv", sorted(ranking, key=lambda row: -row["score"]))
    write_csv(folder / "learning.csv", learning, ("design", "step", "score"))
    write_csv(folder / "terms.csv", terms, ("design", "curve", "step", "value"))


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def ranking(compared: Comparison, places: Sequence[str] = ()) -> tuple[str, list[str], list[list[str]]]:
    """The ranking's title, its header, and a row for each design and each other pilot."""
    places, shows_all = places or compared.places, len(compared.scored) == len(compared.designs)
    rows = [
        [
            f"{compared.rank(design)}. " * shows_all + design.label,
            *(_cell(design.means(place)) for place in places),
        ]
        for design in compared.scored
    ]
    rows += [[one.design, *("no run" for _ in places)] for one in compared.shortfalls if not one.finished]
    rows += [[pilot, *(_cell(one.get(place)) for place in places)] for pilot, one in compared.others.items()]
    title = "Mean scores out of 100, each with its success rate or its ladder's limit"
    return title, ["Design", *map(phrases.heading, places)], rows


def _cell(metrics: Metrics | None) -> str:
    if not metrics:
        return ""
    beside = "limit" if "limit" in metrics else "success_rate"
    return f"{show('score', metrics.get('score'))} ({show(beside, metrics[beside])})"
