"""What a user wants from a search, in place of the best score."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

from hoverpilot.exams.scores import LABELS, Metrics

UNMEASURED = 100.0  # the violation given to a metric that has no value, as when no episode survives
_METRICS = (*LABELS, "limit")


@dataclass(frozen=True)
class Goal:
    """A metric to optimise, within limits on others. Each key is an exam's, such as calm/position_rms_m."""

    minimize: str | None = None
    maximize: str | None = None
    at_most: dict[str, float] = field(default_factory=dict)
    at_least: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.minimize) == bool(self.maximize):
            raise ValueError("a goal has one of minimize and maximize")
        for key, _, limit in self.limits:
            most = 1 if key.endswith("_rate") else 100 if key.endswith("/score") else math.inf
            if not 0 <= limit <= most:
                raise ValueError(f"{key} is from 0 to {most:g}, so a limit of {limit:g} means nothing")

    @property
    def objective(self) -> str:
        return str(self.minimize or self.maximize)

    @property
    def limits(self) -> list[tuple[str, int, float]]:
        """Each limit's key, 1 for an upper limit or -1 for a lower, and its value."""
        signed = ((1, self.at_most), (-1, self.at_least))
        return [(key, sign, limit) for sign, limits in signed for key, limit in limits.items()]

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys([self.objective, *self.at_most, *self.at_least]))

    def require_measured_in(self, exams: Collection[str], ladders: Collection[str]) -> None:
        for key in self.keys:
            exam, _, metric = key.partition("/")
            if exam not in (ladders if metric == "limit" else exams) or metric not in _METRICS:
                raise ValueError(
                    f"search.goal: {key} is not measured. The exams are {', '.join(exams)}, and the "
                    f"metrics are {', '.join(LABELS)}, and a ladder's limit"
                )

    def cost(self, measured: Metrics) -> float:
        value = measured.get(self.objective)
        return float("inf") if value is None else value if self.minimize else -value

    def violations(self, measured: Metrics) -> list[float]:
        """Returns Optuna's constraints, each 0 or less if kept. The first needs a measured objective."""
        found = [UNMEASURED * (measured.get(self.objective) is None)]
        for key, sign, limit in self.limits:
            value = measured.get(key)
            found.append(UNMEASURED if value is None else sign * (value - limit) / (abs(limit) or 1))
        return found

    def rank_key(self, measured: Metrics) -> tuple[float, float]:
        """Returns a sort key, lowest best: how far the limits are missed, and then the objective's cost."""
        return sum(max(one - 1e-9, 0) for one in self.violations(measured)), self.cost(measured)

    def is_met_by(self, measured: Metrics) -> bool:
        return self.rank_key(measured)[0] == 0
