"""A comparison as files for programs: metrics.json, and the data of DVC's plots."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hoverpilot.common.files import write_atomic
from hoverpilot.study.report.comparison import Comparison, Design

_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that begins so, unless ' comes first


def as_metrics(compared: Comparison) -> dict[str, Any]:
    """Each design's medians, by simulator and exam."""
    return {
        design.name: {"rank": rank}
        | {
            where or "own": {name: value and round(value, 4) for name, value in design.medians(where).items()}
            for where in dict.fromkeys([compared.ranked_by, *compared.places])
            if where in design.estimates
        }
        for rank, design in enumerate(compared.designs, start=1)
    }


def mean_curve(design: Design, key: str) -> Iterator[tuple[int, float]]:
    steps, values = design.curve(key)
    yield from (
        zip(steps.astype(int).tolist(), np.nanmean(values, axis=0).tolist(), strict=True)
        if len(steps)
        else ()
    )


def write_plots(folder: Path, compared: Comparison) -> None:
    tables: dict[str, list[tuple[object, ...]]] = {
        "ranking": [("design", "success_rate")],
        "learning": [("design", "step", "success_rate")],
        "terms": [("design", "curve", "step", "value")],
    }
    for design in compared.designs:
        label = "'" * design.name.lstrip(" ").startswith(_FORMULA) + design.name
        tables["ranking"].append((label, f"{design.medians(compared.ranked_by)['success_rate']:.4f}"))
        tables["learning"] += [
            (label, step, f"{rate:.4f}") for step, rate in mean_curve(design, "exam/success_rate")
        ]
        for key in [*design.curve_keys("reward/"), *design.curve_keys("measure/")]:
            every_other = list(mean_curve(design, key))[::-2][::-1]  # these are kept in git
            tables["terms"] += [(label, key, step, f"{value:.4g}") for step, value in every_other]
    for name, rows in tables.items():
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        write_atomic(folder / f"{name}.csv", text.getvalue())
