"""The envs as Stable-Baselines3 wants them: -1..1 on each active control, and resets inside `step`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import VecEnv

from hoverpilot.common.validation import plain
from hoverpilot.envs.base import STILL, Observation, check_options, observation_space
from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.settings import Task
from hoverpilot.errors import Diverged
from hoverpilot.flight import Batch
from hoverpilot.task import Step, compute_reward, observe
from hoverpilot.task.controls import clip_action
from hoverpilot.task.reward import measures
from hoverpilot.task.termination import FAILURES

_SETTING = "hoverpilot_setting"


def setting_of(observations: gymnasium.Space[Any]) -> object:
    """The observation, rate, controls and action repeat of the env that a space came from, or None."""
    return getattr(observations, _SETTING, None)


class Tally:
    """Reward terms and episode endings since the last `drain`."""

    def __init__(self, reasons: Sequence[str]) -> None:
        self.reasons = reasons  # by termination code, where -1 is no failure
        self.steps = 0
        self.sums: Counter[str] = Counter()
        self.endings: Counter[str] = Counter()

    def add(self, steps: int, rewards: dict[str, Any], measured: dict[str, Any]) -> None:
        self.steps += steps
        self.sums.update({f"reward/{name}": value for name, value in rewards.items()})
        self.sums.update({f"measure/{name}": value for name, value in measured.items()})

    def drain(self) -> dict[str, float]:
        """Each term's and each measure's mean a step, and each ending's share of the episodes."""
        curves = {key: float(value) / self.steps for key, value in self.sums.items()}
        if episodes := self.endings.total():
            reasons = dict.fromkeys([*self.reasons, *self.endings])
            curves |= {f"termination/{reason}": self.endings[reason] / episodes for reason in reasons}
        self.steps, self.sums, self.endings = 0, Counter(), Counter()
        return curves


class HoverVecEnv(VecEnv):
    """One of its steps is a decision, which holds the sticks for `action_repeat` of the task's steps."""

    render_mode = None

    def __init__(self, task: Task, count: int, reward_scale: float, action_repeat: int) -> None:
        self.action_repeat = action_repeat
        self.task, self._as_given, self._reward_scale = task, task, reward_scale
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

    def reset(self) -> Observation:
        fleet, options = self.fleet, self._options
        self._reset_options()
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
            self._reset_seeds()
        fleet.start(self._rng)
        if self._staggered and self.task.env.episode_s is not None:
            fleet.steps[:] = np.arange(self.num_envs) * fleet.step_limits // self.num_envs
            fleet.restart(np.zeros(0, dtype=int))  # which brings each target up to its aircraft's time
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
        self.fleet.retarget()

    def step_wait(self) -> Any:
        fleet = self.fleet
        reward, code = self._fly()
        failed = code >= 0
        done = failed | fleet.timed_out
        observation = self._observe()
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended := np.flatnonzero(done)):
            for row in ended:  # SB3 wants a dict for each ending
                infos[row] = {
                    "terminal_observation": observation[row],
                    "TimeLimit.truncated": not failed[row],
                }
            self.tally.endings.update(self.tally.reasons[index] for index in code[ended])
            fleet.restart(ended)
            observation = self._observe(ended)
        return observation, (reward * self._reward_scale).astype(np.float32), done, infos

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
        codes = breakdown.termination.code.reshape(-1, self.num_envs)
        failures = codes >= 0
        counted = (failures.cumsum(axis=0) == failures).ravel().astype(float)
        parts = {"total": breakdown.reward, **breakdown.terms}, measures(batch, self.task.reward, breakdown)
        self.tally.add(
            int(counted.sum()), *({name: one @ counted for name, one in part.items()} for part in parts)
        )
        reward = (breakdown.reward * counted).reshape(codes.shape).sum(axis=0)
        for name in self._potentials:
            reward += self._less_discounted @ (breakdown.terms[name] * counted).reshape(codes.shape)
        return reward, codes[failures.argmax(axis=0), np.arange(self.num_envs)]


class LinkVecEnv(HoverVecEnv):
    """One real-time aircraft. An episode that ends before an update is not followed until `begin_rollout`."""

    def __init__(self, env: gymnasium.Env, reward_scale: float = 1.0, action_repeat: int = 1) -> None:
        assert isinstance(env.unwrapped, RealFlightEnv)
        super().__init__(env.unwrapped.task, 1, reward_scale, action_repeat)
        self._env, self._link = env, env.unwrapped
        self.advanced = True  # the last step reached a new state

    def reset(self) -> Observation:
        """SB3 calls this long before it flies, so the wait is left to `begin_rollout`."""
        return np.zeros((1, self.task.env.observation.size), dtype=np.float32)

    def _take(self, task: Task) -> None:
        self.task = self._link.task = task

    def begin_rollout(self, decisions: int | None) -> Observation:
        """Wait for a fresh start. The rollout lasts `decisions`, or else one episode."""
        self._decisions_left = decisions
        return self._env.reset()[0][None]

    def step_wait(self) -> Any:
        total, self.advanced = 0.0, False
        for less_discounted in self._less_discounted:
            observation, reward, terminated, truncated, info = self._env.step(self._sticks[0])
            terms = dict(info["reward_breakdown"])
            measured = {name: one[0] for name, one in measures(self._link.current, self.task.reward).items()}
            self.tally.add(1, {"total": terms.pop("reward"), **terms}, measured)
            total += float(reward) + less_discounted * sum(terms[name] for name in self._potentials)
            self.advanced |= info["episode_lifecycle"]["advanced"]
            if terminated or truncated:
                break
        if self._decisions_left is not None:
            self._decisions_left -= 1
        done = terminated or truncated or self._decisions_left == 0
        extras = {}
        if done:
            self.tally.endings[info["termination_reason"] or "time_limit"] += 1
            extras = {"terminal_observation": observation, "TimeLimit.truncated": not terminated}
            if self._decisions_left:
                observation, _ = self._env.reset()
            else:
                self._link.park()
        return (
            observation[None],
            np.array([total * self._reward_scale], np.float32),
            np.array([done]),
            [extras],
        )
