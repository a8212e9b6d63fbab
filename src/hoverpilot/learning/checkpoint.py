"""All that a learner needs to go on, in one safetensors file: networks, optimisers and replay buffer."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hoverpilot.common.files import read_tensors, write_tensors
from hoverpilot.errors import Diverged, FormatError, require_version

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


def restore(path: Path, model: Any) -> dict[str, Any]:
    """Load a checkpoint into a freshly built model, and return the notes saved with it."""
    tensors, stored = read_tensors(path)
    try:
        header = json.loads(stored["hoverpilot"])
        require_version(header["format_version"], FORMAT_VERSION, path)
        _load(model, header, tensors)
    except FormatError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FormatError(f"{path} is damaged, or is not this run's checkpoint: {error}") from None
    return header["notes"]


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
    for name, optimiser in parts.items():
        for index, state in optimiser["state"].items():
            tensors |= {f"{name}/{index}/{key}": value for key, value in state.items()}
    return {name: value.detach().numpy() for name, value in tensors.items()}


def _load(model: Any, header: dict[str, Any], tensors: dict[str, np.ndarray]) -> None:
    def under(prefix: str) -> dict[str, torch.Tensor]:
        found = {name: values for name, values in tensors.items() if name.startswith(prefix)}
        return {name.removeprefix(prefix): torch.from_numpy(values) for name, values in found.items()}

    parts = model.get_parameters()
    for name in parts.keys() - {"policy"}:
        indices = {key.partition("/")[0] for key in under(f"{name}/")}
        parts[name] |= {"state": {int(index): under(f"{name}/{index}/") for index in indices}}
    model.set_parameters(parts | {"policy": under("policy/")})
    for name, variable in _temperatures(model).items():
        variable.data.copy_(torch.from_numpy(tensors[name]))
    model.num_timesteps, model._n_updates = header["steps"], header["updates"]
    if "buffer" in header:
        buffer = model.replay_buffer
        buffer.pos, buffer.full = header["buffer"]["pos"], header["buffer"]["full"]
        for name, values in under("buffer/").items():
            getattr(buffer, name)[: len(values)] = values.numpy()
        # The episodes that were in the air are over, and n-step returns must not run on into new ones.
        cut = buffer.dones[buffer.pos - 1] == 0
        buffer.dones[buffer.pos - 1, cut] = buffer.timeouts[buffer.pos - 1, cut] = 1
