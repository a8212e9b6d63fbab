"""A training run: curves, exams along the way, the best policy so far, and checkpoints."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.errors import Diverged
from hoverpilot.learning import checkpoint
from hoverpilot.learning.algorithm import Schedule
from hoverpilot.learning.curves import Point, write_curves
from hoverpilot.learning.learner import Learner
from hoverpilot.pilots.policy import Policy

Metrics = dict[str, float | None]


@dataclass(frozen=True)
class Evaluator:
    examine: Callable[[Policy], Metrics]
    cost: Callable[[Metrics], float]  # the policy with the lowest is kept


class Training:
    """Without a `evaluator`, the latest policy is the one kept."""

    def __init__(
        self, learner: Learner, steps: int, schedule: Schedule, evaluator: Evaluator | None, out: Path
    ) -> None:
        self._learner, self._steps, self._schedule, self._out = learner, steps, schedule, out
        self._evaluator = evaluator if schedule.exams else None
        self.points: list[Point] = []
        self.best: Metrics | None = None
        run_folder.require_resumable(out)
        if (out / run_folder.CHECKPOINT).exists():
            notes = checkpoint.restore(out / run_folder.CHECKPOINT, learner.model)
            self.points = [tuple(point) for point in notes["points"]]
            if (out / run_folder.WEIGHTS).exists():
                Policy.load(out)  # it may stay the best, so find any damage before training
                self.best = notes["best"]
        self._logged = len(self.points)
        self._seen_steps = learner.steps

    def run(self, log: Callable[[list[Point]], None], progress: Callable[[int, str], None]) -> None:
        """`log` gets the new points at each checkpoint."""
        self._log, self._saved_at = log, time.monotonic()

        def between_rollouts() -> None:
            self._record(finished=False)
            progress(self._learner.steps, f"best exam {self.best['success_rate']:.0%}" if self.best else "")
            if time.monotonic() - self._saved_at >= self._schedule.checkpoint_every_s:
                self._save()

        try:
            try:
                self._learner.learn(self._steps, between_rollouts)
                self._record(finished=True)
            except Diverged:
                raise
            except BaseException:
                self._save()  # which finds out if divergence was behind it
                raise
            self._save()
        except Diverged as error:
            kept = f"The last good checkpoint and policy are kept in {self._out}, for init=. "
            raise Diverged(
                f"Training diverged by step {self._learner.steps}: {error}. "
                f"{kept if (self._out / run_folder.CHECKPOINT).exists() else ''}"
                "Lower algo.params.learning_rate or algo.reward_scale, or cap the largest reward terms."
            ) from None

    def _record(self, *, finished: bool) -> None:
        learner, before, now = self._learner, self._seen_steps, self._learner.steps
        self._seen_steps = now

        def due(times: int) -> bool:
            return now > before and (finished or now * times // self._steps > before * times // self._steps)

        if due(self._schedule.curve_points):
            self._add(learner.env.tally.drain() | learner.diagnostics())
        if self._evaluator and due(self._schedule.exams):
            checkpoint.require_sound(learner.model)
            scores = self._evaluator.examine(learner.policy())
            self._add({f"exam/{name}": value for name, value in scores.items()})
            if self.best is None or self._evaluator.cost(scores) <= self._evaluator.cost(self.best):
                self._save(new_best=scores)

    def _add(self, values: Metrics | dict[str, float]) -> None:
        step = self._learner.steps
        self.points += [(key, v, step) for key, v in values.items() if v is not None and math.isfinite(v)]

    def _save(self, new_best: Metrics | None = None) -> None:
        notes = {"points": self.points, "best": new_best or self.best}
        checkpoint.save(self._out / run_folder.CHECKPOINT, self._learner.model, notes)
        if new_best or self.best is None:
            self._learner.policy().save(self._out)
        self.best = new_best or self.best
        write_curves(self._out, self.points)
        self._log(self.points[self._logged :])
        self._logged, self._saved_at = len(self.points), time.monotonic()
