"""HoverPilot/Twin-v0, for one aircraft and for many."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from hoverpilot.common import limits
from hoverpilot.common.validation import parse
from hoverpilot.envs import base
from hoverpilot.envs.base import HoverEnv, Info, Observation
from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Target
from hoverpilot.task import compute_reward, observe
from hoverpilot.task.controls import clip_action


class TwinEnv(HoverEnv):
    def __init__(self, task: Task, render_mode: str | None = None) -> None:
        super().__init__(task, render_mode)
        self._fleet = Fleet(task, 1)
        self.target_source = self._fleet.target_source

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        base.check_options(options, "target")
        super().reset(seed=seed)
        self._fleet.start(self.np_random)
        self.current = self._fleet.current
        return self._started("twin_start", options)

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        self._require_episode()
        self._fleet.current = self.current  # which set_target may have changed
        self._fleet.advance(clip_action(action, (4,))[None])
        self.current = self._fleet.current
        breakdown = compute_reward(self.current, self.task.reward)
        return self._stepped(breakdown, "time_limit" if self._fleet.timed_out[0] else None)


class TwinVectorEnv(VectorEnv):
    """`info` holds arrays. Its `termination_reason` indexes `task.termination.FAILURES`, or is -1."""

    def __init__(
        self,
        task: Task,
        num_envs: int,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        parse(limits.Aircraft, num_envs, "num_envs")
        self.task, self.num_envs, self.render_mode = task, num_envs, base.checked_render_mode(render_mode)
        self.autoreset_mode = parse(AutoresetMode, autoreset_mode, "autoreset_mode")
        self.metadata = dict(base.METADATA, autoreset_mode=self.autoreset_mode, render_fps=task.env.rate_hz)
        self.single_action_space = base.action_space()
        self.single_observation_space = base.observation_space(task.env.observation)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.fleet = Fleet(task, num_envs)
        self._everyone = np.broadcast_to(True, num_envs)  # read-only, so every key can share it
        self._ended: np.ndarray | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        base.check_options(options, "target", "reset_mask")
        super().reset(seed=seed)
        options, fleet = options or {}, self.fleet
        mask = np.asarray(options.get("reset_mask", self._everyone))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise ConfigError(f"reset_mask is an array of {self.num_envs} booleans.")
        if mask.all():
            fleet.start(self.np_random)
            self._ended = np.zeros(0, dtype=int)
        elif self._ended is None:
            raise gymnasium.error.ResetNeeded("The first reset() must be of every aircraft.")
        else:
            if seed is not None:
                fleet.reseed(self.np_random)
            fleet.restart(np.flatnonzero(mask))
            self._ended = np.setdiff1d(self._ended, np.flatnonzero(mask))
        if options.get("target") is not None:
            fleet.target_source.set(options["target"], base.STILL, base.STILL, 0.0, mask)
            fleet.retarget(as_it_begins=True)
        return observe(self.fleet.current, self.task.env.observation), _masked(self._info(), mask)

    def set_target(
        self,
        target: ArrayLike,
        *,
        velocity: ArrayLike = base.STILL,
        acceleration: ArrayLike = base.STILL,
        spin_deg_s: ArrayLike = 0.0,
    ) -> None:
        """As the single env's, for all the aircraft or for each. It lasts until an episode ends."""
        if self._ended is None:
            raise gymnasium.error.ResetNeeded("Call reset() before set_target().")
        self.fleet.target_source.set(target, velocity, acceleration, spin_deg_s)
        self.fleet.retarget()

    def step(self, actions: ArrayLike) -> tuple[Observation, Any, Any, Any, Info]:
        if self._ended is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        fleet, restarting = self.fleet, self._ended
        if len(restarting) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise gymnasium.error.ResetNeeded(
                'An episode has ended. Call reset(options={"reset_mask": ended}).'
            )
        fleet.advance(clip_action(actions, (self.num_envs, 4)), restarting)
        breakdown = compute_reward(fleet.current, self.task.reward)
        scores = {"reward": breakdown.reward, **breakdown.terms}
        terminated, code = breakdown.termination.terminated, breakdown.termination.code
        if len(restarting):  # a reset is not a transition
            for score in scores.values():
                score[restarting] = 0.0
            terminated[restarting], code[restarting] = False, -1
        truncated = fleet.timed_out & ~terminated
        self._ended = np.flatnonzero(terminated | truncated)
        info, of_the_step = self._info(), {"reward_breakdown": scores, "termination_reason": code}
        observation = observe(fleet.current, self.task.env.observation)
        stepped = np.ones(self.num_envs, dtype=bool)
        stepped[restarting] = False
        finals = {}
        if len(self._ended) and self.autoreset_mode == AutoresetMode.SAME_STEP:
            ended = terminated | truncated
            finals = self._restart_at_once(observation, info | of_the_step, ended)
            observation = observe(fleet.current, self.task.env.observation)
            info, stepped = self._info(), ~ended
        info = _masked(info, self._everyone) | _masked(of_the_step, stepped) | finals
        return observation, breakdown.reward, terminated, truncated, info

    def _restart_at_once(self, last: Observation, info: Info, ended: np.ndarray) -> Info:
        """Returns the part of `info` that tells how those episodes ended."""
        final = np.full(self.num_envs, None, dtype=object)
        for row in np.flatnonzero(ended):
            final[row] = last[row]
        self.fleet.restart(np.flatnonzero(ended))
        self._ended = np.zeros(0, dtype=int)
        return _masked({"final_obs": final, "final_info": info}, ended)

    def render(self) -> Any:
        """One frame for each aircraft."""
        if self.render_mode is None:
            return None
        return tuple(base.draw(self.fleet.current[[row]], self.task) for row in range(self.num_envs))

    def _info(self) -> Info:
        step = self.fleet.current
        return {
            "episode_lifecycle": {"steps": self.fleet.steps.copy()},
            "state_summary": base.summarise(step),
            "target_hover": dict(zip(Target._fields, step.target.T.copy(), strict=True)),
        }


def _masked(info: Info, mask: np.ndarray) -> Info:
    """Gymnasium pairs each key with a `_key` mask of the envs that have it."""
    nested = {key: _masked(value, mask) for key, value in info.items() if isinstance(value, dict)}
    return info | nested | {f"_{key}": mask for key in info}
