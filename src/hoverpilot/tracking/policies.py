"""Finds what `policy=` or `init=` names: a folder, a model in MLflow, or a pilot with no saved policy."""

import re
from pathlib import Path

from hoverpilot import tracking
from hoverpilot.common import run_folder
from hoverpilot.envs.settings import EnvConfig
from hoverpilot.errors import ConfigError
from hoverpilot.pilots.policy import Policy, folder_of

PID, HUMAN, COACH = "pid", "human", "coach"
MLFLOW_SCHEMES = ("runs:/", "models:/")


def folder(policy: Path | str) -> Path | None:
    """The folder of a saved policy, which is fetched if it is in MLflow. Any other pilot has none."""
    name = policy.as_posix() if isinstance(policy, Path) else policy
    if name.startswith(MLFLOW_SCHEMES):
        return tracking.fetch_model(name)
    is_function = re.fullmatch(r"[\w.]{2,}:\w+", name)  # one letter before the colon is a drive
    if (name in (PID, HUMAN, COACH) or is_function) and not Path(name, run_folder.DESCRIPTION).exists():
        return None
    return folder_of(policy)


def is_local(policy: Path | str) -> bool:
    """Whether the name is a path to a folder of the user's."""
    return not str(policy).startswith(MLFLOW_SCHEMES) and folder(policy) == Path(policy).expanduser()


def label(policy: str) -> str:
    return Path(policy).name if is_local(policy) else policy


def require_trained_in(policy: Path, env: EnvConfig, advice: str = "Leave the override out.") -> None:
    """A policy brings its observation, controls and rate, so asking for others is refused."""
    trained = Policy.load(policy).description
    for key, brought, asked in (
        ("observation", trained.observation, env.observation),
        ("controls", set(trained.controls.active), set(env.controls)),
        ("rate_hz", trained.rate_hz, env.rate_hz),
    ):
        if brought != asked:
            raise ConfigError(
                f"The policy in {policy} was trained with env.{key} = {getattr(brought, 'name', brought)}, "
                f"and brings that with it. {advice}"
            )
