"""The envs as Stable-Baselines3 wants them: -1..1 on each active control, and resets inside `step`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import VecEnv

from hoverpilot.common.validation import plain
from hoverpilot.envs.base import STILL, Observation, check_options, draw, observation_space
from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.errors import Diverged
from hoverpilot.flight import Batch
from hoverpilot.learning.tally import Tally
from hoverpilot.learning.term_checks import TermWatch
from hoverpilot.task import Step, compute_reward, observe
from hoverpilot.task.controls import clip_action
from hoverpilot.task.reward import measures
from hoverpilot.task.termination import FAILURES

_SETTING = "hoverpilot_setting"
CHECK_EVERY = 256  # decisions
MOST_DRAWN = 4  # aircraft in a video


def setting_of(observations: gymnasium.Space[Any]) -> object:
    """The observation, rate, controls and action repeat of the env that a space came from, or None."""
    return getattr(observations, _SETTING, None)


class HoverVecEnv(VecEnv):
    """One of its steps is a decision, which holds the sticks for `action_repeat` of the task's steps."""

    render_mode: str | None = None

    def __init__(self, task: Task, count: int, reward_scale: float, action_repeat: int) -> None:
        self.action_repeat = action_repeat
        self.task, self._as_given, self.reward_scale = task, task, reward_scale
        self.tally, self._ramps = Tally((*FAILURES, *task.env.terminations, "time_limit")), task.ramps_at(1)
        # A decision's steps are summed with no discount, but a potential only telescopes with it.
        self._potentials = task.reward.of_kind("potential")
        self._less_discounted = task.reward.discount ** np.arange(action_repeat) - 1
        actions = Box(-1.0, 1.0, (len(task.env.controls),), np.float32)
        observations = observation_space(task.env.observation)
        # A saved model keeps its space, so this tells later what it learnt in.
        setting = plain(task.env.observation), task.env.rate_hz, task.env.controls, action_repeat
        vars(observations)[_SETTING] = setting
        super().__init__(count, observations, actions)
        self.metadata: dict[str, Any] = self.metadata | {"render_fps": task.env.rate_hz / action_repeat}
        self._term_watch, self._decisions = TermWatch(task), 0

    def _watch_terms(self, latest: Step) -> None:
        """Often at first, and then seldom."""
        self._decisions += 1
        if self._decisions.bit_count() == 1 or self._decisions % CHECK_EVERY == 0:
            self._term_watch.check(latest)

    @property
    def first_action(self) -> Batch:
        """What an untrained policy should centre on."""
        return self.task.controls.learner_trim

    def ramp_to(self, progress: float) -> dict[str, float]:
        """Set the ramps for this share of training, and return their values."""
        if (ramps := self._as_given.ramps_at(progress)) != self._ramps:
            self._ramps = ramps
            self._take(self._as_given.at(progress))
        return ramps

    def _take(self, task: Task) -> None:
        self.task = task

    def step_async(self, actions: np.ndarray) -> None:
        if np.count_nonzero(np.isnan(actions)):
            raise Diverged("its actions are NaN")
        self._sticks = clip_action(self.task.controls.from_learner(actions), (self.num_envs, 4))

    def close(self) -> None:
        """There is nothing to release: whoever opened the Link closes it."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"The aircraft are one batch, so there is no env to set {attr_name} on.")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        raise AttributeError(f"The aircraft are one batch, so there is no env to call {method_name} on.")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class TwinVecEnv(HoverVecEnv):
    render_mode = "rgb_array"

    def __init__(
        self,
        task: Task,
        count: int,
        reward_scale: float = 1.0,
        action_repeat: int = 1,
        *,
        staggered: bool = False,
    ) -> None:
        """`staggered` cuts first episodes short, so that every rollout holds starts and steady hovers."""
        super().__init__(task, count, reward_scale, action_repeat)
        self.fleet, self._staggered = Fleet(task, count), staggered
        self._rng = np.random.default_rng()
        self._lengths, self._returns = np.zeros((2, count))  # of each aircraft's episode so far

    def reset(self) -> Observation:
        fleet, options = self.fleet, self._options
        self._reset_options()
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
            self._reset_seeds()
        fleet.start(self._rng)
        self._lengths[:] = self._returns[:] = 0
        if self._staggered and self.task.env.episode_s is not None:
            fleet.stagger()
        if any(options):
            self._set_targets(options)
        return self._observe(np.arange(self.num_envs))

    def _take(self, task: Task) -> None:
        self.task = self.fleet.task = task
        if task.env.conditions.ramp:
            self.fleet.reseed(self._rng)  # or the starts that are already drawn would lag behind

    def _set_targets(self, options: list[dict[str, Any]]) -> None:
        for given in options:
            check_options(given, "target")
        targets = [given.get("target", self.task.env.home) for given in options]
        chosen = np.array(["target" in given for given in options])
        self.fleet.target_source.set(targets, STILL, STILL, 0.0, chosen)
        self.fleet.retarget(as_it_begins=True)

    def step_wait(self) -> Any:
        fleet = self.fleet
        reward, code = self._fly()
        failed = code >= 0
        done = failed | fleet.timed_out
        observation = self._observe()
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended := np.flatnonzero(done)):
            for row in ended:  # SB3 wants a dict for each ending
                infos[row]["terminal_observation"] = observation[row]
                infos[row]["TimeLimit.truncated"] = not failed[row]
            self.tally.endings.update(self.tally.reasons[index] for index in code[ended])
            self.tally.add_episodes(self._lengths[ended], self._returns[ended])
            self._lengths[ended] = self._returns[ended] = 0
            fleet.restart(ended)
            observation = self._observe(ended)
        return observation, (reward * self.reward_scale).astype(np.float32), done, infos

    def get_images(self) -> list[np.ndarray | None]:
        return [draw(self.fleet.current[[row]], self.task) for row in range(min(self.num_envs, MOST_DRAWN))]

    def _observe(self, restarted: np.ndarray | None = None) -> Observation:
        return observe(self.fleet.current, self.task.env.observation)

    def _fly(self) -> tuple[Batch, np.ndarray]:
        """Each aircraft's reward up to its first failure, and that failure's code."""
        steps = []
        for _ in range(self.action_repeat):
            self.fleet.advance(self._sticks)
            steps.append(self.fleet.current)
        # Scored as one batch, as NumPy's cost here is mostly per call.
        batch = Step.concatenate(steps, with_before=bool(self._potentials))
        breakdown = compute_reward(batch, self.task.reward)
        self._watch_terms(self.fleet.current)
        codes = breakdown.termination.code.reshape(-1, self.num_envs)
        failures = codes >= 0
        counted = (failures.cumsum(axis=0) == failures).ravel().astype(float)
        parts = {"total": breakdown.reward, **breakdown.terms}, measures(batch, self.task.reward, breakdown)
        rewards, measured = ({name: one @ counted for name, one in part.items()} for part in parts)
        self.tally.add(int(counted.sum()), rewards, measured)
        reward = (breakdown.reward * counted).reshape(codes.shape).sum(axis=0)
        self._lengths += counted.reshape(codes.shape).sum(axis=0)
        self._returns += reward
        for name in self._potentials:
            reward += self._less_discounted @ (breakdown.terms[name] * counted).reshape(codes.shape)
        return reward, codes[failures.argmax(axis=0), np.arange(self.num_envs)]
