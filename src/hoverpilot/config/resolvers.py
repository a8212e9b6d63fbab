"""The two functions that conf/ uses: `${preset:{case:value, ...}}` and `${file_name:group}`.

As interpolations, both lie beneath the user's files and overrides: any plain value replaces them.
"""

from collections.abc import Callable, Mapping
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.config import policies
from hoverpilot.config.named_files import FROM_FILE
from hoverpilot.flight import CONTROLS
from hoverpilot.task import features

get = OmegaConf.select


def _is_autotune(config: DictConfig) -> bool:
    return "collect_conditions" in config


def _link(config: DictConfig) -> bool:
    """`autotune` trains in the twin, whatever its simulator."""
    return get(config, "simulator.name", default="twin") != "twin" and not _is_autotune(config)


def _fitted_aircraft(config: DictConfig) -> bool:
    return bool(get(config, "aircraft.uncertainty"))


def _teacher(config: DictConfig) -> bool:
    """A policy with memory holds its teacher, and training begins from that."""
    folder = policies.folder(config.init) if config.get("init") else None
    return bool(folder and read_json(folder / run_folder.DESCRIPTION).get("memory"))


def _routine_parts(config: DictConfig) -> list[DictConfig]:
    legs = get(config, "routine.legs") or []
    parts = [get(config, "routine.random"), get(config, "routine.transmitter"), *legs]
    return [part for part in parts if isinstance(part, DictConfig)]


def _classic_observation(config: DictConfig) -> bool:
    observation, classic = config.env.observation, features.CLASSIC
    given = observation.get("features") or []
    named = given.items() if isinstance(given, DictConfig) else [(None, one) for one in given]
    first = [
        (one.get("function", name), one.get("scale", 1), one.get("compress", False))
        for name, one in named
        if one is not None
    ]
    unscaled = [(function.__name__, 1, False) for function in classic]
    return first[: len(classic)] == unscaled and observation.get("limit") is None


def _generalist_fits(config: DictConfig) -> bool:
    """Whether the algorithm, the network, the controls and the rate are those of the generalist's teacher."""
    algo, env = config.algo, config.env
    return (
        (algo.name, _choices(config)["env/observation"]) == ("ppo", "default")
        and OmegaConf.is_interpolation(algo.params.policy_kwargs, "net_arch")
        and algo.params.policy_kwargs.activation_fn == "ReLU"
        and (algo.action_repeat, env.rate_hz, len(env.controls)) == (4, 50, len(CONTROLS))
    )


def _one_exam(config: DictConfig) -> bool:
    return not config.scorecard or _choices(config)["exam"] not in ("default", FROM_FILE)


CASES: dict[str, Callable[[DictConfig], object]] = {
    "default": lambda config: True,
    "twin": lambda config: get(config, "simulator.name") == "twin",
    "realflight": lambda config: get(config, "simulator.name") == "realflight",
    "link": _link,
    "fly": lambda config: "view" in config,
    "free_flight": lambda config: get(config, "coach.switch"),
    "coach": lambda config: config.get("policy") == policies.COACH,
    "has_target": lambda config: get(config, "env.target"),
    "no_training": lambda config: "schedule" not in config,
    "jsbsim": lambda config: get(config, "simulator.physics") == "jsbsim",
    "fitted_aircraft": _fitted_aircraft,
    "fit": lambda config: _fitted_aircraft(config) or _is_autotune(config),
    "routine": _routine_parts,
    "rolling_routine": lambda config: any(part.get("spin_deg_s") for part in _routine_parts(config)),
    "init": lambda config: config.get("init"),
    "local_policy": lambda config: policies.is_local(str(config.policy)),
    "teacher": _teacher,
    "classic_observation": _classic_observation,
    "generalist_fits": _generalist_fits,
    "one_exam": _one_exam,
    "catch_exam": lambda config: "schedule" in config and get(config, "exam.conditions.catch"),
}


def preset(values: Mapping[str, Any], *, _root_: DictConfig) -> Any:
    """The value of the first case that holds."""
    if "default" not in values or values.keys() - CASES.keys():
        raise ValueError(f"a preset needs a default, and its cases are: {', '.join(CASES)}")
    value = next(value for case, value in values.items() if CASES[case](_root_))
    return OmegaConf.create(value) if isinstance(value, list) else value


def file_name(group: str, *, _parent_: DictConfig, _root_: DictConfig) -> str:
    """The file that was chosen, and not one that it inherits. An exam on the scorecard has its key there."""
    for key, exam in _root_.get("scorecard", {}).items():
        if exam is _parent_:
            return key
    return _choices(_root_).get(group) or "custom"


def _choices(config: DictConfig) -> Any:
    return (config.hydra if "hydra" in config else HydraConfig.get()).runtime.choices


def register() -> None:
    OmegaConf.register_new_resolver("preset", preset, replace=True)
    OmegaConf.register_new_resolver("file_name", file_name, replace=True)
