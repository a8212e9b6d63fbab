"""Distils a teacher into a policy with memory, which is told nothing of its aircraft."""

import json
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_tensors, write_tensors
from hoverpilot.errors import ConfigError, Diverged
from hoverpilot.learning.algorithm import Student
from hoverpilot.learning.checkpoint import load_optimiser, optimiser_tensors, widened
from hoverpilot.learning.curves import Point, write_curves
from hoverpilot.learning.dagger import LabelledRollout, RolloutCollector
from hoverpilot.learning.muon import Muon
from hoverpilot.learning.teaching import Teacher
from hoverpilot.pilots import recurrent, teacher
from hoverpilot.pilots.policy import WITH_MEMORY_OR_BODY_AXES, Policy

CLOSE = 0.05  # of an action; a larger miss counts in proportion, so that upsets do not drown the hover
WARM_UP = 0.02  # of the rounds
CURVE_POINTS, SAVE_EVERY_S = 40, 15


class Network(nn.Module):
    """`pilots.recurrent`, over whole rollouts."""

    def __init__(self, inputs: int, facts: int, settings: Student) -> None:
        super().__init__()
        sensing, thinking, deciding = settings.layers
        self.sense, self.recall = nn.Linear(inputs, sensing), nn.GRU(sensing, settings.memory)
        self.think = nn.Linear(sensing + settings.memory, thinking)
        self.decide = nn.Linear(thinking, deciding)
        self.act = nn.Linear(deciding, 8)
        self.guess = nn.Linear(settings.memory, facts)  # only to train the memory on

    def start_from(self, policy: Policy) -> None:
        for name, own in self.state_dict().items():
            if "guess" not in name:
                if own.shape != policy.weights[name].shape:
                    raise ConfigError(
                        "init: that policy has other student.layers, or another student.memory."
                    )
                own.copy_(torch.tensor(policy.weights[name]))

    def forward(self, seen: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        sensed = self.sense(seen).relu()
        memory = self.recall(sensed, hidden)[0]
        thought = self.think(torch.cat([sensed, memory], dim=-1)).relu()
        return self.act(self.decide(thought).relu()), self.guess(memory)

    def losses(self, rollout: LabelledRollout) -> dict[str, Tensor]:
        hidden, seen, sticks, travel, wrong, facts = map(torch.from_numpy, rollout)
        said, guessed = self(seen, hidden)
        return {
            "sticks": functional.smooth_l1_loss(said[..., :4] / travel, sticks / travel, beta=CLOSE),
            "directions": functional.binary_cross_entropy_with_logits(said[..., 4:], wrong),
            "facts": functional.mse_loss(guessed, facts),
        }


class Distillation:
    """It goes on from the checkpoint in `out`, if there is one. `points` are the teacher's curves.

    Otherwise the student begins as `first`, or else from nothing.
    """

    def __init__(
        self,
        trained: Teacher,
        points: list[Point],
        settings: Student,
        seed: int,
        out: Path,
        first: Policy | None = None,
    ) -> None:
        torch.manual_seed(seed)
        self._settings, self._out, self._rng = settings, out, np.random.default_rng(seed)
        self._teacher, self._told, self._teacher_steps = trained.policy(), trained.weights, trained.steps
        self._collector = RolloutCollector(trained.env.task, settings, self._teacher, self._told, seed)
        observed = self._teacher.description.observation.size
        facts = self._told["mlp_extractor.policy_net.0.weight"].shape[1] - observed
        self.network = Network(observed + recurrent.JUST_TURNED.stop, facts, settings)
        if first:
            self.network.start_from(first)
        named = dict(self.network.named_parameters())
        hidden = [named.pop(name) for name in [*named] if "weight" in name and name != "act.weight"]
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "muon": Muon(hidden),
            "adam": torch.optim.Adam(named.values(), fused=True),
        }
        self._rollouts: deque[LabelledRollout] = deque(maxlen=settings.lessons_kept)
        self.round, self._points = 0, list(points)
        if (out / run_folder.CHECKPOINT).exists():
            self._restore()
        self._logged = len(self._points)

    def policy(self) -> Policy:
        learnt = self.network.state_dict()
        weights = {name: one.numpy().copy() for name, one in learnt.items() if "guess" not in name}
        description = replace(self._teacher.description, format_version=WITH_MEMORY_OR_BODY_AXES, memory=True)
        return Policy(description, weights | {teacher.PREFIX + name: one for name, one in self._told.items()})

    def run(self, log: Callable[[list[Point]], None], progress: Callable[[int], None]) -> None:
        try:
            self._learn(log, progress)
        except KeyboardInterrupt:
            self._save(log)
            raise
        self._save(log)

    def _learn(self, log: Callable[[list[Point]], None], progress: Callable[[int], None]) -> None:
        settings, collector, saved_at = self._settings, self._collector, time.monotonic()
        losses: list[dict[str, float]] = []
        while self.round < settings.rounds:
            self._rollouts.append(collector.fly(self.policy().weights))
            losses += [self._update() for _ in range(settings.updates)]
            self.round += 1
            progress(self.round)
            if self.round % max(settings.rounds // CURVE_POINTS, 1) == 0:
                means = {name: float(np.mean([one[name] for one in losses])) for name in losses[0]}
                means["crashed"] = collector.crashes / max(collector.episodes, 1)
                step = self._teacher_steps + self.round * settings.aircraft * settings.lesson_steps
                self._points += [(f"student/{name}", value, step) for name, value in means.items()]
                losses, collector.episodes, collector.crashes = [], 0, 0
            if time.monotonic() - saved_at > SAVE_EVERY_S:
                self._save(log)
                saved_at = time.monotonic()

    def _update(self) -> dict[str, float]:
        settings, rollout = self._settings, self._rollouts[self._rng.integers(len(self._rollouts))]
        aircraft = self._rng.choice(settings.aircraft, settings.batch, replace=False)
        losses = self.network.losses(rollout.of(aircraft))
        self.network.zero_grad()
        total = losses["sticks"] + settings.directions_weight * losses["directions"]
        (total + settings.facts_weight * losses["facts"]).backward()
        if not nn.utils.clip_grad_norm_(self.network.parameters(), 1.0).isfinite():
            raise Diverged("The student's training diverged. Lower student.learning_rate.")
        done = (self.round + 1) / settings.rounds
        for optimiser in self._optimisers.values():
            optimiser.param_groups[0]["lr"] = settings.learning_rate * min(done / WARM_UP, 1.01 - done)
            optimiser.step()
        return {name: loss.item() for name, loss in losses.items()}

    def _save(self, log: Callable[[list[Point]], None]) -> None:
        tensors = {f"student/{name}": one.numpy() for name, one in self.network.state_dict().items()}
        for name, optimiser in self._optimisers.items():
            tensors |= optimiser_tensors(name, optimiser.state_dict())
        notes = {"format_version": 1, "round": self.round, "teacher_steps": self._teacher_steps}
        header = {"hoverpilot": json.dumps(notes | {"points": self._points})}
        write_tensors(self._out / run_folder.CHECKPOINT, tensors, header)
        self.policy().save(self._out)
        write_curves(self._out, self._points)
        log(self._points[self._logged :])
        self._logged = len(self._points)

    def _restore(self) -> None:
        tensors, stored = read_tensors(self._out / run_folder.CHECKPOINT)
        tensors = widened(
            tensors, 0, len(tensors["student/guess.bias"]), teacher.FACTS
        )  # of an earlier release
        weights = {name: torch.tensor(tensors[f"student/{name}"]) for name in self.network.state_dict()}
        self.network.load_state_dict(weights)
        for name, optimiser in self._optimisers.items():
            optimiser.load_state_dict(load_optimiser(name, optimiser.state_dict(), tensors))
        notes = json.loads(stored["hoverpilot"])
        if notes["teacher_steps"] == self._teacher_steps:  # after more teaching, the rounds start over
            self.round, self._points = notes["round"], [tuple(point) for point in notes["points"]]
