"""All that a learner needs to go on, in one safetensors file: networks, optimisers and replay buffer."""

import json
import operator
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from hoverpilot.errors import FormatError, require_version
from hoverpilot.files import write_atomic

FORMAT_VERSION = 1
_BUFFER = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


def save(path: Path, model: Any, notes: dict[str, Any]) -> None:
    tensors = {f"policy/{name}": value for name, value in model.policy.state_dict().items()}
    optimisers, variables = _parts(model)
    for name, optimiser in optimisers.items():
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{name}/{index}/{key}": value for key, value in state.items()}
    tensors |= {name: value.detach() for name, value in variables.items()}
    header = {
        "format_version": FORMAT_VERSION,
        "steps": model.num_timesteps,
        "updates": model._n_updates,
        "notes": notes,
    }
    if (buffer := getattr(model, "replay_buffer", None)) is not None:
        header["buffer"] = {"pos": buffer.pos, "full": buffer.full}
        tensors |= {
            f"buffer/{name}": torch.from_numpy(getattr(buffer, name)[: buffer.size()]) for name in _BUFFER
        }
    tensors = {name: value.contiguous() for name, value in tensors.items()}
    write_atomic(path, safetensors.torch.save(tensors, {"hoverpilot": json.dumps(header)}))


def restore(path: Path, model: Any) -> dict[str, Any]:
    """Load a checkpoint into a freshly built model, and return the notes saved with it."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["hoverpilot"])
            require_version(header["format_version"], FORMAT_VERSION, path)
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        _load(model, header, tensors)
    except FormatError:
        raise
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FormatError(f"{path} is damaged, or is not this run's checkpoint: {error}") from None
    return header["notes"]


def drop_last(buffer: Any) -> None:
    """Take the newest transition back out of a replay buffer."""
    buffer.pos = (buffer.pos - 1) % buffer.buffer_size
    if buffer.full:  # every slot is sampled, so this one must hold something true until it is reused
        for name in _BUFFER:
            getattr(buffer, name)[buffer.pos] = getattr(buffer, name)[buffer.pos - 1]


def _parts(model: Any) -> tuple[dict[str, torch.optim.Optimizer], dict[str, torch.Tensor]]:
    found = {
        name: operator.attrgetter(name)(model) for names in model._get_torch_save_params() for name in names
    }
    return (
        {name: part for name, part in found.items() if isinstance(part, torch.optim.Optimizer)},
        {name: part for name, part in found.items() if isinstance(part, torch.Tensor)},
    )


def _load(model: Any, header: dict[str, Any], tensors: dict[str, torch.Tensor]) -> None:
    def under(prefix: str) -> dict[str, torch.Tensor]:
        return {
            name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)
        }

    model.policy.load_state_dict(under("policy/"))
    optimisers, variables = _parts(model)
    for name, optimiser in optimisers.items():
        indices = {key.partition("/")[0] for key in under(f"{name}/")}
        state = {int(index): under(f"{name}/{index}/") for index in indices}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    for name, variable in variables.items():
        variable.data.copy_(tensors[name])
    model.num_timesteps, model._n_updates = header["steps"], header["updates"]
    if "buffer" in header:
        buffer = model.replay_buffer
        buffer.pos, buffer.full = header["buffer"]["pos"], header["buffer"]["full"]
        for name, values in under("buffer/").items():
            getattr(buffer, name)[: len(values)] = values.numpy()
        # The episodes that were in the air are over, and n-step returns must not run on into new ones.
        cut = buffer.dones[buffer.pos - 1] == 0
        buffer.dones[buffer.pos - 1, cut] = buffer.timeouts[buffer.pos - 1, cut] = 1
