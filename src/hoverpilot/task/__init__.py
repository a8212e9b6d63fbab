"""The hover task: pure functions of a `Step`, shared by both envs and by anything that holds a flight."""

from hoverpilot.task.observation import Feature, ObservationConfig, observe
from hoverpilot.task.reward import RewardBreakdown, RewardConfig, Term, compute_reward
from hoverpilot.task.step import Memory, Step
from hoverpilot.task.termination import Boundary, TerminationResult, compute_termination

__all__ = [
    "Boundary",
    "Feature",
    "Memory",
    "ObservationConfig",
    "RewardBreakdown",
    "RewardConfig",
    "Step",
    "Term",
    "TerminationResult",
    "compute_reward",
    "compute_termination",
    "observe",
]
