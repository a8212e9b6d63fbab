"""One real-time aircraft, as Stable-Baselines3 wants it."""

from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from hoverpilot.envs.base import Observation
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.recording import as_flight, in_the_air
from hoverpilot.envs.settings import Task
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.learning.vec_env import HoverVecEnv
from hoverpilot.task.reward import measures


@dataclass
class Logbook:
    """The whole run so far, for a person who watches."""

    flights: int = 0
    crashes: int = 0
    error_m: float = 0.0  # the mean horizontal error of the latest flight

    def __str__(self) -> str:
        return f"{self.flights} flights, {self.crashes} crashes, the last {self.error_m:.2f} m off"


class LinkVecEnv(HoverVecEnv):
    """An episode that ends before an update is landed, and is not followed until `begin_rollout`."""

    def __init__(self, env: gymnasium.Env, reward_scale: float = 1.0, action_repeat: int = 1) -> None:
        assert isinstance(env.unwrapped, RealFlightEnv)
        super().__init__(env.unwrapped.task, 1, reward_scale, action_repeat)
        self._env, self._link = env, env.unwrapped
        self.advanced = True  # the last step reached a new state
        self.logbook = Logbook()
        self.new_flights: list[Flight] = []  # those that have ended, until the learner takes them

    @property
    def first_action(self) -> Batch:
        """Centred sticks, unless a fit has measured the trim. Any control may be reversed."""
        return super().first_action * bool(self.task.aircraft.uncertainty)

    def reset(self) -> Observation:
        """SB3 calls this long before it flies, so the wait is left to `begin_rollout`."""
        return np.zeros((1, self.task.env.observation.size), dtype=np.float32)

    def _take(self, task: Task) -> None:
        self.task = self._link.task = task

    def begin_rollout(self, decisions: int, *, one_episode: bool = False) -> Observation:
        """Waits for a fresh start.

        The rollout lasts `decisions`, or until its first episode ends if asked.
        """
        self._decisions_left, self._is_one_episode = decisions, one_episode
        return self._begin_episode()[None]

    def _begin_episode(self) -> Observation:
        observation, info = self._env.reset()
        self._start = info["episode_lifecycle"]
        self._errors_m: list[float] = []
        self._return, self._steps = 0.0, [self._link.current]
        return observation

    def step_wait(self) -> Any:
        total, self.advanced = 0.0, False
        for less_discounted in self._less_discounted:
            observation, reward, terminated, truncated, info = self._env.step(self._sticks[0])
            terms = dict(info["reward_breakdown"])
            measured = {name: one[0] for name, one in measures(self._link.current, self.task.reward).items()}
            self.tally.add(1, {"total": terms.pop("reward"), **terms}, measured)
            total += float(reward) + less_discounted * sum(terms[name] for name in self._potentials)
            if not self._errors_m:
                self._count_start(info["state_summary"])
            self._return += float(reward)
            self._errors_m.append(info["state_summary"]["horizontal_error_m"])
            if info["episode_lifecycle"]["advanced"]:
                self.advanced = True
                self._steps.append(self._link.current)
            if terminated or truncated:
                break
        self._decisions_left -= 1
        done, extras = terminated or truncated or self._decisions_left == 0, {}
        if done:
            self._count_episode(info["termination_reason"] or "time_limit", terminated)
            self.new_flights.append(
                as_flight(in_the_air(self._steps, info), info["termination_reason"], terminated)
            )
            extras = {"terminal_observation": observation, "TimeLimit.truncated": not terminated}
            if self._decisions_left and not self._is_one_episode:
                observation = self._begin_episode()
            else:
                self._link.land()
        scaled = np.array([total * self.reward_scale], np.float32)
        return observation[None], scaled, np.array([done]), [extras]

    def _count_start(self, first: dict[str, float]) -> None:
        """By its first step, so that a person can tell whether their readiness thresholds begin too late."""
        waited_s, fallen_m = self._start["waited_s"], self._start["spawn_altitude_m"] - first["altitude_m"]
        self.tally.add_each(
            {"reset/waited_s": waited_s, "reset/fallen_m": fallen_m, "reset/tilt_deg": first["tilt_deg"]}
        )

    def _count_episode(self, reason: str, crashed: bool) -> None:
        self._term_watch.check(self._link.current)
        self.tally.endings[reason] += 1
        self.tally.add_episodes(len(self._errors_m), self._return)
        book = self.logbook
        self.logbook = Logbook(book.flights + 1, book.crashes + crashed, float(np.mean(self._errors_m)))
