"""All that a learner needs to go on, in one safetensors file: networks, optimisers and replay buffer."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hoverpilot.common.files import read_tensors, write_tensors
from hoverpilot.errors import Diverged, FormatError, require_version

Tensors = dict[str, np.ndarray]
FORMAT_VERSION = 1
LARGEST_WEIGHT = 1e6  # a trained one is near 1
_BUFFER = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")
_TEMPERATURES = ("log_ent_coef", "ent_coef_tensor")  # SAC's, which get_parameters() leaves out


def require_sound(model: Any) -> None:
    for name, values in _learnt(model).items():
        if not np.abs(values).max(initial=0) < (LARGEST_WEIGHT if name.startswith("policy/") else np.inf):
            raise Diverged(f"{name} has reached {np.abs(values).max():.3g}")


def save(path: Path, model: Any, notes: dict[str, Any]) -> None:
    require_sound(model)
    tensors = _learnt(model)
    # SB3 has no public name for its count of updates, by which TD3 times its actor's.
    header = {"format_version": FORMAT_VERSION, "steps": model.num_timesteps, "updates": model._n_updates}
    if (buffer := getattr(model, "replay_buffer", None)) is not None:
        header["buffer"] = {"pos": buffer.pos, "full": buffer.full}
        tensors |= {f"buffer/{name}": getattr(buffer, name)[: buffer.size()] for name in _BUFFER}
    write_tensors(path, tensors, {"hoverpilot": json.dumps(header | {"notes": notes})})


def restore(path: Path, model: Any, migrated: Callable[[Tensors], Tensors] = dict) -> dict[str, Any]:
    """Load a checkpoint into a freshly built model, and return the notes saved with it."""
    tensors, stored = read_tensors(path)
    try:
        header = json.loads(stored["hoverpilot"])
        require_version(header["format_version"], FORMAT_VERSION, path)
        _load(model, header, migrated(tensors))
    except FormatError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FormatError(f"{path} is damaged, or is not this run's checkpoint: {error}") from None
    return header["notes"]


def widened(tensors: Tensors, axis: int, earlier: int, now: int) -> Tensors:
    """The tensors, with zeros added to each whose `axis` still has the `earlier` length."""

    def padded(values: np.ndarray) -> np.ndarray:
        if values.ndim <= axis or values.shape[axis] != earlier:
            return values
        return np.pad(values, [(0, (now - earlier) * (one == axis)) for one in range(values.ndim)])

    return {name: padded(values) for name, values in tensors.items()}


def drop_last(buffer: Any) -> None:
    """Take the newest transition back out of a replay buffer."""
    buffer.pos = (buffer.pos - 1) % buffer.buffer_size
    if buffer.full:  # every slot is sampled, so this one must hold something true until it is reused
        for name in _BUFFER:
            getattr(buffer, name)[buffer.pos] = getattr(buffer, name)[buffer.pos - 1]


def _temperatures(model: Any) -> dict[str, torch.Tensor]:
    return {name: value for name in _TEMPERATURES if (value := getattr(model, name, None)) is not None}


def _learnt(model: Any) -> dict[str, np.ndarray]:
    parts = model.get_parameters()
    tensors = {f"policy/{name}": value for name, value in parts.pop("policy").items()} | _temperatures(model)
    learnt = {name: value.detach().numpy() for name, value in tensors.items()}
    for name, optimiser in parts.items():
        learnt |= optimiser_tensors(name, optimiser)
    return learnt


def optimiser_tensors(name: str, state_dict: dict[str, Any]) -> dict[str, np.ndarray]:
    states = state_dict["state"].items()
    return {f"{name}/{index}/{key}": value.numpy() for index, state in states for key, value in state.items()}


def load_optimiser(name: str, state_dict: dict[str, Any], tensors: dict[str, np.ndarray]) -> dict[str, Any]:
    indices = {key.partition("/")[0] for key in _under(f"{name}/", tensors)}
    return state_dict | {"state": {int(index): _under(f"{name}/{index}/", tensors) for index in indices}}


def _under(prefix: str, tensors: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    found = {name: values for name, values in tensors.items() if name.startswith(prefix)}
    return {name.removeprefix(prefix): torch.from_numpy(values) for name, values in found.items()}


def _load(model: Any, header: dict[str, Any], tensors: dict[str, np.ndarray]) -> None:
    parts = model.get_parameters()
    for name in parts.keys() - {"policy"}:
        parts[name] = load_optimiser(name, parts[name], tensors)
    model.set_parameters(parts | {"policy": _under("policy/", tensors)})
    for name, variable in _temperatures(model).items():
        variable.data.copy_(torch.from_numpy(tensors[name]))
    model.num_timesteps, model._n_updates = header["steps"], header["updates"]
    if "buffer" in header:
        buffer = model.replay_buffer
        buffer.pos, buffer.full = header["buffer"]["pos"], header["buffer"]["full"]
        for name, values in _under("buffer/", tensors).items():
            getattr(buffer, name)[: len(values)] = values.numpy()
        # The episodes that were in the air are over, and n-step returns must not run on into new ones.
        cut = buffer.dones[buffer.pos - 1] == 0
        buffer.dones[buffer.pos - 1, cut] = buffer.timeouts[buffer.pos - 1, cut] = 1
