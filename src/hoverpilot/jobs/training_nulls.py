"""The defaults of training that follow from its other settings. conf/ has null for each of them."""

import re

from hoverpilot.common.validation import Tree, flatten, parse
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans.base import parse_routine, with_features_listed
from hoverpilot.task import ObservationConfig
from hoverpilot.task.routine import Routine
from hoverpilot.tracking import policies

FIRST_LOG_STD = -0.5
SHARE_OF_CATCHES = 0.4
MOTION_FEATURES = (
    {"function": "target_velocity_body", "scale": 1},
    {"function": "target_acceleration_body", "scale": 0.7},
)
SPIN_FEATURE = {"function": "target_spin", "scale": 1.5, "compress": True}
_HIDDEN = re.compile(r"mlp_extractor\.policy_net\.(\d+)\.bias")


def of(tree: Tree, *, in_twin: bool) -> Tree:
    """A value for each key that may be null, by dotted key."""
    settings, init, routine = flatten(tree), tree.get("init"), parse_routine(tree.get("routine"))
    values = {
        "routine_features": [] if init else _features_for(routine),
        "body_axes": _observation(tree).begins_classic,
        "schedule.keep": "best" if settings.get("schedule.exams") else "last",
        "env.conditions.catch": SHARE_OF_CATCHES if settings.get("exam.conditions.catch") else 0,
        "env.readiness.timeout_s": 3600 if settings.get("simulator.name") == "realflight" else 60,
        "algo.params.policy_kwargs.log_std_init": None if init else FIRST_LOG_STD,
        "algo.params.policy_kwargs.net_arch": _hidden_layers(str(init)) if init else None,
    }
    for key, exam in parse(dict[str, Tree], tree.get("scorecard", {}), "scorecard").items():
        values[f"scorecard.{key}.skip"] = not (in_twin and _is_trained_for(exam, routine))
    return values


def _features_for(routine: Routine) -> list[Tree]:
    if routine.holds:
        return []
    return [*MOTION_FEATURES, SPIN_FEATURE] if routine.rolls else [*MOTION_FEATURES]


def _observation(tree: Tree) -> ObservationConfig:
    env = parse(Tree, tree.get("env"), "env")
    observation = with_features_listed(parse(Tree, env.get("observation"), "env.observation"))
    return parse(dict[str, ObservationConfig], {"env.observation": observation})["env.observation"]


def _is_trained_for(exam: Tree, trained_on: Routine) -> bool:
    if not exam.get("routine"):
        return True
    return trained_on.rolls if parse_routine(exam["routine"]).rolls else not trained_on.holds


def _hidden_layers(policy: str) -> list[int]:
    """The widths of a PPO policy's hidden layers. For a policy with memory, they are its teacher's."""
    weights = Policy.load(policies.folder(policy) or policy).weights
    found = {int(named[1]): len(weights[name]) for name in weights if (named := _HIDDEN.search(name))}
    return [found[index] for index in sorted(found)]
