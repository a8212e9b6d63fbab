"""Chooses regime=, the way of training, when the user has named none."""

from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.tracking import policies


def choose(command: str, config: DictConfig) -> str:
    """The first regime that applies. `autotune` trains in a fit, whichever simulator it flies in."""
    init, is_autotune = config.get("init"), command == "autotune"
    if OmegaConf.select(config, "simulator.name", default="twin") != "twin" and not is_autotune:
        return "fine_tune" if init and not config.get("flights") else "link"
    if init and _has_a_teacher(str(init)):
        return "teacher"
    if any(OmegaConf.select(config, f"routine.{part}") for part in ("legs", "random", "transmitter")):
        return "routine"
    if is_autotune or OmegaConf.select(config, "aircraft.uncertainty"):
        return "fit"
    return "twin"


def _has_a_teacher(policy: str) -> bool:
    """A policy with memory holds the network that taught it, and training begins from that network."""
    folder = policies.folder(policy)
    return bool(folder and read_json(folder / run_folder.DESCRIPTION).get("memory"))
