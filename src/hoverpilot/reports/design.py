"""A design: the finished runs that differ only in their seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import Tree
from hoverpilot.exams.scores import LABELS, Metrics
from hoverpilot.reports import names
from hoverpilot.reports.runs import Run

METRICS = (*LABELS, "limit")
STILL_IMPROVING = 2.0  # points, over the last quarter of training


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    label: str  # the name, or a shorter one
    settings: dict[str, Any]  # by dotted key
    runs: tuple[Run, ...]

    def metrics(self, place: str | None) -> list[Metrics]:
        """The metrics of each seed that took this exam. None means the exam that each took after training."""
        found = (run.scores.get(place or next(iter(run.scores))) for run in self.runs)
        return [metrics for metrics in found if metrics]

    def seeds(self, place: str | None, metric: str) -> list[float]:
        """One metric's value for each seed.

        A seed with no surviving episode has no errors, and is left out.
        """
        return [value for metrics in self.metrics(place) if (value := metrics.get(metric)) is not None]

    def means(self, place: str | None) -> Metrics:
        """Each metric's mean over the seeds. It is empty if no seed took this exam."""
        taken = [name for name in METRICS if any(name in metrics for metrics in self.metrics(place))]
        return {name: float(np.mean(seeds)) if (seeds := self.seeds(place, name)) else None for name in taken}

    def curve(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """A curve's steps, and its values by seed and step. A seed is NaN before its first point."""
        found = [run.curves[key] for run in self.runs if key in run.curves]
        steps = np.unique(np.concatenate([one["step"] for one in found] or [[]]))
        return steps, np.array([np.interp(steps, one["step"], one["value"], left=np.nan) for one in found])

    def curve_keys(self, prefix: str = "") -> list[str]:
        return list(dict.fromkeys(key for run in self.runs for key in run.curves if key.startswith(prefix)))

    @property
    def has_learnt(self) -> bool:
        return any(run.has_learnt for run in self.runs)

    @property
    def passes_an_exam(self) -> bool:
        """Whether any seed passes at least half of the episodes of any exam."""
        return any((one.get("success_rate") or 0) >= 0.5 for run in self.runs for one in run.scores.values())

    @cached_property
    def late_gain(self) -> float | None:
        """The points that its score gained over the last quarter of training."""
        steps, values = self.curve("exam/score")
        if len(steps) < 4:
            return None
        mean = np.nanmean(values, axis=0)
        return float(mean[-1] - np.interp(0.75 * steps[-1], steps, mean))

    @property
    def is_still_improving(self) -> bool:
        return (self.late_gain or 0) > STILL_IMPROVING

    @cached_property
    def reset_wait_s(self) -> float | None:
        """The mean wait for an episode to begin, if it trained over the Link."""
        steps, values = self.curve("reset/waited_s")
        return float(np.nanmean(values)) if len(steps) else None

    def has_the_policies_of(self, other: "Design") -> bool:
        """Whether every seed that the two share trained the very same weights."""
        theirs = {run.config["seed"]: run for run in other.runs}
        pairs = [(run, theirs[run.config["seed"]]) for run in self.runs if run.config["seed"] in theirs]
        return bool(pairs) and all(a.scores == b.scores and a.weights == b.weights for a, b in pairs)

    @cached_property
    def steps_to_pass(self) -> list[int]:
        """The steps that each seed needed to pass, for the seeds that did."""
        return [run.steps_to_pass for run in self.runs if run.steps_to_pass]

    @cached_property
    def audit(self) -> dict[str, Any] | None:
        path = self.runs[0].folder / run_folder.AUDIT
        return read_json(path) if path.is_file() else None

    @property
    def flaws(self) -> list[dict[str, Any]]:
        """The serious findings of its audit."""
        return [one for one in (self.audit or {}).get("findings", []) if one["severity"] == "serious"]

    @property
    def stays_up(self) -> bool:
        """Whether it survives most episodes of the exam that follows training."""
        return (self.means(None)["survival_rate"] or 0) >= 0.5


def as_typed(designs: Sequence[Sequence[Run]]) -> Sequence[Tree]:
    """The settings of each design, given as its runs, in the words that the user typed."""
    return names.as_typed([runs[0].design for runs in designs], [runs[0].config for runs in designs])
