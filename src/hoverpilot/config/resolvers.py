"""The functions that conf/ uses. As interpolations, they give way to any plain value of the user's."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.config import policies
from hoverpilot.flight import CONTROLS
from hoverpilot.task import features

get = OmegaConf.select


def _link(config: DictConfig) -> bool:
    return get(config, "simulator.name", default="twin") != "twin" and not config.get("fits_first")


def _teacher(config: DictConfig) -> bool:
    """A policy with memory holds its teacher, and training begins from that."""
    folder = policies.folder(config.init) if config.get("init") else None
    return bool(folder and read_json(folder / run_folder.DESCRIPTION).get("memory"))


def _routine_parts(config: DictConfig) -> list[DictConfig]:
    legs = get(config, "routine.legs") or []
    parts = [get(config, "routine.random"), get(config, "routine.transmitter"), *legs]
    return [part for part in parts if isinstance(part, DictConfig)]


def _rolls(config: DictConfig) -> bool:
    return any(part.get("spin_deg_s") for part in _routine_parts(config))


# The ways of training: each one's name in a message, and when it holds.
CASES: dict[str, tuple[str, Callable[[DictConfig], object]]] = {
    "twin": ("the twin", lambda config: get(config, "simulator.name") == "twin"),
    "link": ("the Link", _link),
    "fine_tune": ("fine-tuning over the Link", lambda config: _link(config) and config.get("init")),
    "fit": ("a fit", lambda config: get(config, "aircraft.uncertainty") or config.get("fits_first")),
    "routine": ("a routine", _routine_parts),
    "rolling_routine": ("a routine that rolls", _rolls),
    "teacher": ("a start from the generalist's teacher", _teacher),
}


def preset(values: Mapping[str, Any], *, _root_: DictConfig) -> Any:
    """The value of the first case that holds, or else the default."""
    if "default" not in values or values.keys() - {*CASES, "default"}:
        raise ValueError(f"a preset needs a default, and its cases are: {', '.join(CASES)}")
    return _as_node(values[_first_case([*values], _root_) or "default"])


def _first_case(cases: list[str], config: DictConfig) -> str | None:
    return next((case for case in cases if case in CASES and CASES[case][1](config)), None)


def why_steps(config: DictConfig) -> str:
    if not (OmegaConf.is_interpolation(config, "steps") and OmegaConf.is_interpolation(config.algo, "steps")):
        return "as set"
    written: Any = OmegaConf.to_container(config.algo, resolve=False)
    case = _first_case(re.findall(r"(\w+):", written["steps"]), config)
    return f"the preset for {CASES[case][0]}" if case else "the default"


def either(condition: object, then: Any, otherwise: Any) -> Any:
    return _as_node(then if condition else otherwise)


def _as_node(value: Any) -> Any:
    return OmegaConf.create(value) if isinstance(value, list) else value


def begins_classic(observation: DictConfig) -> bool:
    given = observation.get("features") or []
    named = given.items() if isinstance(given, DictConfig) else [(None, one) for one in given]
    first = [
        (one.get("function", name), one.get("scale", 1), one.get("compress", False))
        for name, one in named
        if one is not None
    ]
    unscaled = [(function.__name__, 1, False) for function in features.CLASSIC]
    return first[: len(unscaled)] == unscaled and observation.get("limit") is None


def generalist_fits(*, _root_: DictConfig) -> bool:
    """Whether the algorithm, the network, the controls and the rate are those of the generalist's teacher."""
    algo, env = _root_.algo, _root_.env
    if (algo.name, _choices(_root_)["env/observation"]) != ("ppo", "default"):
        return False
    network = algo.params.policy_kwargs
    return (
        (OmegaConf.is_interpolation(network, "net_arch") or network.net_arch == [128, 128])
        and network.activation_fn == "ReLU"
        and (algo.action_repeat, env.rate_hz, len(env.controls)) == (4, 50, len(CONTROLS))
    )


def file_name(group: str, *, _parent_: DictConfig, _root_: DictConfig) -> str:
    """The file that was chosen, and not one that it inherits. An exam on the scorecard has its key there."""
    for key, exam in _root_.get("scorecard", {}).items():
        if exam is _parent_:
            return key
    return _choices(_root_).get(group) or "custom"


def _choices(config: DictConfig) -> Any:
    return (config.hydra if "hydra" in config else HydraConfig.get()).runtime.choices


def register() -> None:
    functions: dict[str, Callable[..., Any]] = {
        "preset": preset,
        "if": either,
        "is": lambda value, *options: value in options,
        "is_local": lambda policy: policies.is_local(str(policy)),
        "file_name": file_name,
        "begins_classic": begins_classic,
        "generalist_fits": generalist_fits,
    }
    for name, function in functions.items():
        OmegaConf.register_new_resolver(name, function, replace=True)
