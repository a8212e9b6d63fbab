"""The Gymnasium envs. Make them with `gymnasium.make`, which composes their settings."""

from hoverpilot.envs.convert import gym_action_to_rf_action, state_to_observation

__all__ = ["gym_action_to_rf_action", "state_to_observation"]
