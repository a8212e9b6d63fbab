"""What the single-aircraft envs share: spaces, `info` and rendering."""

import math
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from hoverpilot.envs.render import render_frame
from hoverpilot.envs.settings import Task
from hoverpilot.envs.target_source import TargetSource
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch, Target
from hoverpilot.flight.frames import norm
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW
from hoverpilot.task import ObservationConfig, RewardBreakdown, Step, compute_reward, observe, terms

Observation = NDArray[np.float32]
Info = dict[str, Any]
STILL = (0.0, 0.0, 0.0)
METADATA: Info = {"render_modes": ["rgb_array"]}  # gymnasium.make adds `human` and `rgb_array_list`


def check_options(options: Info | None, *known: str) -> None:
    if unknown := [key for key in options or {} if key not in known]:
        raise ConfigError(f"reset() has no option {unknown[0]!r}. It takes: {', '.join(known)}.")


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise ConfigError(
            f"render_mode is rgb_array, or through Gymnasium human or rgb_array_list, not {mode!r}."
        )
    return mode


def action_space() -> gymnasium.Space[Any]:
    return Box(ACTION_LOW.astype(np.float32), ACTION_HIGH.astype(np.float32))


def observation_space(config: ObservationConfig) -> gymnasium.Space[Any]:
    limit = config.limit or float(np.finfo(np.float32).max)
    return Box(-limit, limit, (config.size,), np.float32)


def summarise(step: Step) -> dict[str, Batch]:
    return {
        "time_s": step.state.time_s,
        "horizontal_error_m": terms.horizontal_error_m(step),
        "altitude_m": step.state.altitude_m,
        "tilt_deg": terms.tilt_deg(step),
        "speed_m_s": norm(step.state.velocity),
        "spin_deg_s": np.degrees(step.state.rates[:, 0]),
    }


def summarise_one(step: Step) -> dict[str, float]:
    """`summarise` for a batch of one, in plain floats, which take a tenth of the time."""
    state = step.state
    return {
        "time_s": state.time_s.item(),
        "horizontal_error_m": math.hypot(*step.position_error.tolist()[0][:2]),
        "altitude_m": state.altitude_m.item(),
        "tilt_deg": math.degrees(math.acos(min(max(-state.rotation.item(0, 2, 0), -1.0), 1.0))),
        "speed_m_s": math.hypot(*state.velocity.tolist()[0]),
        "spin_deg_s": math.degrees(state.rates.item(0)),
    }


def draw(step: Step, task: Task) -> NDArray[np.uint8]:
    return np.asarray(render_frame(step, compute_reward(step, task.reward), task.reward))


class HoverEnv(gymnasium.Env[Observation, NDArray[np.floating]]):
    """`current` is the latest `Step`, for pilots that make their own observation."""

    current: Step
    target_source: TargetSource

    def __init__(self, task: Task, render_mode: str | None = None) -> None:
        self.task, self.render_mode = task, checked_render_mode(render_mode)
        self.metadata = METADATA | {"render_fps": task.env.rate_hz}
        self.action_space = action_space()
        self.observation_space = observation_space(task.env.observation)
        self._steps = 0
        self._flying = False

    def set_target(
        self,
        target: ArrayLike,
        *,
        velocity: ArrayLike = STILL,
        acceleration: ArrayLike = STILL,
        spin_deg_s: float = 0.0,
    ) -> None:
        """Replace the routine until the next reset. North, east and up, from the ground under the spawn."""
        self._require_episode()
        place, motion = self.target_source.set(target, velocity, acceleration, spin_deg_s)
        self.current = self.current.retargeted(place, motion)

    def render(self) -> Any:
        return draw(self.current, self.task) if self.render_mode else None

    def _require_episode(self) -> None:
        if not self._flying:
            raise gymnasium.error.ResetNeeded("No episode is in the air: call reset().")

    def _started(self, reason: str, options: Info | None) -> tuple[Observation, Info]:
        self._steps, self._flying = 0, True
        if options and options.get("target") is not None:
            self.set_target(options["target"])
            self.current = replace(self.current, as_scored=None)  # the episode begins with that target
        info = self._info("started") | {"episode_start_reason": reason}
        return observe(self.current, self.task.env.observation)[0], info

    def _stepped(
        self, breakdown: RewardBreakdown, truncation: str | None
    ) -> tuple[Observation, float, bool, bool, Info]:
        self._steps += 1
        terminated = breakdown.termination.terminated.item()
        truncated = truncation is not None and not terminated
        reward = breakdown.reward.item()
        info = self._info("terminated" if terminated else "truncated" if truncated else "flying")
        info["termination_reason"] = breakdown.termination_reason[0] if terminated else truncation
        info["reward_breakdown"] = {"reward": reward} | {k: v.item() for k, v in breakdown.terms.items()}
        return observe(self.current, self.task.env.observation)[0], reward, terminated, truncated, info

    def _info(self, phase: str) -> Info:
        return {
            "episode_lifecycle": {"phase": phase, "steps": self._steps},
            "state_summary": summarise_one(self.current),
            "target_hover": dict(zip(Target._fields, self.current.target.tolist()[0], strict=True)),
        }


def step_limit(task: Task) -> float:
    episode_s = task.env.episode_s
    return math.inf if episode_s is None else max(1, round(episode_s * task.env.rate_hz))
