"""What a learner's env has seen, as the points of its curves."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Tally:
    """Since the last `drain`."""

    def __init__(self, reasons: Sequence[str]) -> None:
        self.reasons = reasons  # by termination code, where -1 is no failure
        self.steps = 0
        self.sums: Counter[str] = Counter()
        self.endings: Counter[str] = Counter()
        self._by_episode: dict[str, list[float]] = defaultdict(list)

    def add(self, steps: int, rewards: dict[str, Any], measured: dict[str, Any]) -> None:
        self.steps += steps
        self.sums.update({f"reward/{name}": value for name, value in rewards.items()})
        self.sums.update({f"measure/{name}": value for name, value in measured.items()})

    def add_episodes(self, lengths: ArrayLike, returns: ArrayLike) -> None:
        """In the task's own steps and units, under Stable-Baselines3's names."""
        self.add_each({"rollout/ep_len_mean": lengths, "rollout/ep_rew_mean": returns})

    def add_each(self, values: dict[str, ArrayLike]) -> None:
        """For one episode, or for several."""
        for key, each in values.items():
            self._by_episode[key] += np.ravel(each).tolist()

    def drain(self) -> dict[str, float]:
        """Means for a step, means for an episode, and each ending's share of the episodes."""
        curves = {key: float(value) / self.steps for key, value in self.sums.items()}
        curves |= {key: float(np.mean(values)) for key, values in self._by_episode.items()}
        if episodes := self.endings.total():
            reasons = dict.fromkeys([*self.reasons, *self.endings])
            curves |= {f"termination/{reason}": self.endings[reason] / episodes for reason in reasons}
        self.steps, self.sums, self.endings, self._by_episode = 0, Counter(), Counter(), defaultdict(list)
        return curves
