"""A training run: curves, exams along the way, the policy, and checkpoints."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.common.background import uninterrupted
from hoverpilot.errors import Diverged
from hoverpilot.flight.flight import Flight
from hoverpilot.learning import checkpoint
from hoverpilot.learning.algorithm import Schedule
from hoverpilot.learning.curves import Point, write_curves
from hoverpilot.learning.decisions import term_means
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.link_env import LinkVecEnv, Logbook
from hoverpilot.pilots.policy import Policy

Metrics = dict[str, float | None]
Examine = Callable[[list[Policy]], list[Metrics]]  # each `score` is what schedule.keep=best goes by

UPDATES_AT_ONCE = 100


class Training:
    def __init__(
        self,
        learner: Learner,
        steps: int,
        schedule: Schedule,
        examine: Examine | None,
        out: Path,
        exams_can_wait: bool = False,
        ramp_steps: int | None = None,
    ) -> None:
        """It trains up to `steps`. Ramps are timed by `ramp_steps`, so that training on never winds one back.

        Exams that can wait are flown together before the next checkpoint, which takes under half as long.
        """
        self._exams_can_wait, self._snapshots = exams_can_wait, dict[int, Policy]()
        self._learner, self._steps, self._schedule, self._out = learner, steps, schedule, out
        self._examine = examine if schedule.exams else None
        self.points: list[Point] = []
        self.best: dict[str, Any] | None = None
        self._note = ""
        self._ground = {"steps": 0, "updates": 0}  # those taken on the ground, after that many steps
        self._ramp_steps = ramp_steps or steps or 1
        run_folder.require_resumable(out)
        if (out / run_folder.CHECKPOINT).exists():
            notes = learner.restore(out / run_folder.CHECKPOINT)
            self.points = [tuple(point) for point in notes["points"]]
            self._ground = notes.get("ground", self._ground)
            if isinstance(learner.env, LinkVecEnv):
                learner.env.logbook = Logbook(**notes.get("logbook", {}))
            if schedule.keep == "best" and (out / run_folder.WEIGHTS).exists():
                Policy.load(out)  # it may stay the best, so find any damage before training
                self.best = notes["best"]
        self._logged, self._drained_at = len(self.points), learner.steps
        self._examined_at = max((step for key, _, step in self.points if key.startswith("exam/")), default=0)
        learner.env.ramp_to(learner.steps / self._ramp_steps)

    def run(
        self,
        log: Callable[[list[Point]], None],
        progress: Callable[[int, str], None],
        *,
        examine_first: bool = False,
        given: Sequence[Flight] = (),
        may_fly: bool = True,
    ) -> None:
        """Trains to the end. `log` gets the new points at each checkpoint.

        With `examine_first`, the start may stay the best. It learns from any `given` flights before it flies,
        and stops there unless it `may_fly`.
        """
        self._log, self._progress, self._saved_at = log, progress, time.monotonic()
        self._learner.learn_from(given, are_its_own=False)

        def between_rollouts() -> None:
            self._record(finished=False)
            env = self._learner.env
            progress(self._learner.steps, str(env.logbook) if isinstance(env, LinkVecEnv) else self._note)
            self._save_if_due()

        try:
            try:
                if examine_first and may_fly and self._schedule.keep == "best":
                    self._take_exam()
                if given and not self._learner.steps:
                    self._learn_on_the_ground()
                    if not self.points:
                        self._add(term_means(given, self._learner.env.task) | self._learner.diagnostics(), 0)
                if may_fly and self._steps:
                    self._learner.learn(self._steps, between_rollouts)
                    self._learn_on_the_ground()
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
                "Lower algo.params.learning_rate, or cap the largest reward terms."
            ) from None

    def _learn_on_the_ground(self) -> None:
        """Takes whichever of the learner's updates on the ground it has not taken since it last flew."""
        learner, total = self._learner, self._learner.ground_updates
        done = self._ground["updates"] if self._ground["steps"] == learner.steps else 0
        while done < total:
            learner.model.train_on_the_ground(count := min(UPDATES_AT_ONCE, total - done), done / total)
            done += count
            self._ground = {"steps": learner.steps, "updates": done}
            self._progress(learner.steps, f"learning on the ground, {done / total:.0%}")
            self._save_if_due()

    def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= self._schedule.checkpoint_every_s:
            self._save()

    def _record(self, *, finished: bool) -> None:
        """Adds the points and takes the exam that are due.

        One that a stop cut short is still due after it.
        """
        learner, now = self._learner, self._learner.steps

        def due(times: int, before: int) -> bool:
            return now > before and (finished or now * times // self._steps > before * times // self._steps)

        ramps = learner.env.ramp_to(now / self._ramp_steps)
        if due(self._schedule.curve_points, self._drained_at):
            self._drained_at = now
            self._add({f"ramp/{name}": value for name, value in ramps.items()}, now)
            self._add(learner.env.tally.drain() | learner.diagnostics(), now)
        if self._examine and due(self._schedule.exams, max([self._examined_at, *self._snapshots])):
            self._take_exam()

    def _take_exam(self) -> None:
        checkpoint.require_sound(self._learner.model)
        self._snapshots[self._learner.steps] = self._learner.policy()
        if not self._exams_can_wait:
            (scores,) = self._examine_snapshots()
            if self._schedule.keep == "best" and (scores["score"] or 0) >= (self.best or {}).get("score", 0):
                self._save(new_best=scores)

    def _examine_snapshots(self) -> list[Metrics]:
        waiting, self._snapshots = self._snapshots, {}
        results = self._examine(list(waiting.values())) if waiting and self._examine else []
        for step, scores in zip(waiting, results, strict=True):
            self._add({f"exam/{name}": value for name, value in scores.items()}, step)
            self._examined_at, self._note = step, f"score {scores['score']:.0f}"
        return results

    def _add(self, values: Metrics | dict[str, float], step: int) -> None:
        self.points += [(key, v, step) for key, v in values.items() if v is not None and math.isfinite(v)]

    def _save(self, new_best: Metrics | None = None) -> None:
        try:
            if self._exams_can_wait:  # they take a second or two, and their policies are only in memory
                uninterrupted(self._examine_snapshots)
        finally:
            self._write(new_best)

    def _write(self, new_best: Metrics | None) -> None:
        notes = {"points": self.points, "best": new_best or self.best, "ground": self._ground}
        if isinstance(env := self._learner.env, LinkVecEnv):
            notes["logbook"] = asdict(env.logbook)
        checkpoint.save(self._out / run_folder.CHECKPOINT, self._learner.model, notes)
        if new_best or self.best is None:
            self._learner.policy().save(self._out)
        self.best = new_best or self.best
        write_curves(self._out, self.points)
        self._log(self.points[self._logged :])
        self._logged, self._saved_at = len(self.points), time.monotonic()
