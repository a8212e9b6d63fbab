"""Traces a policy's own arithmetic into an ONNX graph."""

import importlib.util
import json
from pathlib import Path

from hoverpilot.common.files import write_atomic
from hoverpilot.common.validation import plain
from hoverpilot.config import policies
from hoverpilot.config.plans import Export
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.pilots.policy import Policy

FILE = "policy.onnx"


def export(plan: Export) -> Path:
    if importlib.util.find_spec("ndonnx") is None:
        raise ConfigError('export needs its extra: pip install ".[onnx]" in the checkout.')
    import ndonnx

    if not (folder := policies.folder(plan.policy)):
        raise ConfigError(f"policy={plan.policy} is not a trained policy, so it has no network to export.")
    policy = Policy.load(folder)
    own = policy.description
    widths = {"observation": own.observation.size, "memory": policy.memory_size}
    inputs = {
        name: ndonnx.argument(shape=("aircraft", size), dtype=ndonnx.float32)
        for name, size in widths.items()
        if size
    }
    sticks, memory = policy.forward(inputs["observation"], inputs.get("memory"), ndonnx)
    model = ndonnx.build(inputs, {"sticks": sticks} | ({"next_memory": memory} if own.memory else {}))
    features = [plain(feature) | {"size": feature.size} for feature in own.observation.features]
    about = {"features": features, "limit": own.observation.limit, "sticks": CONTROLS, "rate_hz": own.rate_hz}
    for key, value in about.items():
        model.metadata_props.add(key=key, value=json.dumps(value))
    write_atomic(plan.out / FILE, model.SerializeToString())
    return plan.out / FILE
