"""A training run: curves, exams along the way, the best policy so far, and checkpoints."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from hoverpilot.files import write_json
from hoverpilot.pilots import checkpoint
from hoverpilot.pilots.algorithm import Schedule
from hoverpilot.pilots.learner import Learner
from hoverpilot.study import runs
from hoverpilot.study.exam import Draw, Exam, fly_in_twin
from hoverpilot.study.scores import LABELS, Metrics, rank_key, summarise

Point = tuple[str, float, int]
SAMPLING_NOISE = 0.05  # in a success rate


def _is_better(later: Metrics, best: Metrics) -> bool:
    """An episode or two of luck must not keep an early policy over a more accurate one."""
    (later_failure, later_error), (best_failure, best_error) = rank_key(later), rank_key(best)
    if later_error <= best_error:
        return later_failure <= best_failure + SAMPLING_NOISE
    return later_failure < best_failure


class Training:
    """Without an `exam`, the latest policy is the one kept. `log` gets the points at each checkpoint."""

    def __init__(
        self, learner: Learner, steps: int, schedule: Schedule, exam: Exam | None, out: Path
    ) -> None:
        self._learner, self._steps, self._schedule, self._out = learner, steps, schedule, out
        self._exam = exam if schedule.exams else None
        self.points: list[Point] = []
        self.best: Metrics | None = None
        if (out / runs.CHECKPOINT).exists():
            notes = checkpoint.restore(out / runs.CHECKPOINT, learner.model)
            self.points, self.best = [tuple(point) for point in notes["points"]], notes["best"]
        self._logged = len(self.points)
        self._seen_steps = learner.steps

    def run(self, log: Callable[[list[Point]], None], progress: Callable[[int, str], None]) -> None:
        saved_at = time.monotonic()

        def between_rollouts() -> None:
            nonlocal saved_at
            self._record(finished=False)
            progress(self._learner.steps, f"best exam {self.best['success_rate']:.0%}" if self.best else "")
            if time.monotonic() - saved_at >= self._schedule.checkpoint_every_s:
                self._save(log)
                saved_at = time.monotonic()

        try:
            self._learner.learn(self._steps, between_rollouts)
            self._record(finished=True)
        finally:
            self._save(log)

    def _record(self, *, finished: bool) -> None:
        learner, before, now = self._learner, self._seen_steps, self._learner.steps
        self._seen_steps = now

        def due(times: int) -> bool:
            return now > before and (finished or now * times // self._steps > before * times // self._steps)

        values: Metrics = {}
        if due(self._schedule.curve_points):
            values |= learner.env.tally.drain() | learner.diagnostics()
        if self._exam and due(self._schedule.exams):
            policy = learner.policy()
            flights = fly_in_twin(
                policy, learner.env.task, self._exam, self._schedule.exam_episodes, Draw.CHECKPOINT.rng()
            )
            scores = summarise(flights, self._exam)
            values |= {f"exam/{name}": scores[name] for name in LABELS}
            if self.best is None or _is_better(scores, self.best):
                policy.save(self._out)
                self.best = scores
        self.points += [
            (key, value, now) for key, value in values.items() if value is not None and math.isfinite(value)
        ]

    def _save(self, log: Callable[[list[Point]], None]) -> None:
        checkpoint.save(
            self._out / runs.CHECKPOINT, self._learner.model, {"points": self.points, "best": self.best}
        )
        if self.best is None:
            self._learner.policy().save(self._out)
        write_json(self._out / runs.CURVES, runs.as_curves(self.points))
        log(self.points[self._logged :])
        self._logged = len(self.points)
