"""The job of `export`: writes a policy as ONNX."""

import importlib.util
import json
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.common.validation import Tree, plain
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.pilots import network
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans.base import Plan
from hoverpilot.tracking import policies

TARGET_HEIGHT = "target_height_m"


@dataclass(frozen=True, kw_only=True)
class Export(Plan):
    policy: str

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        policy = str(tree.get("policy"))
        return {"out": policy if policies.is_local(policy) else None}


def run(plan: Export) -> None:
    """Traces the policy's arithmetic into a graph."""
    if importlib.util.find_spec("ndonnx") is None:
        raise ConfigError('export needs its extra: pip install ".[onnx]" in the checkout.')
    import ndonnx  # an extra, which brings the next two
    import spox.opset.ai.onnx.v21 as operators
    from onnx import numpy_helper

    # ndonnx's own guards against an empty batch with an If node, which OpenCV refuses.
    def matmul(a: ndonnx.Array, b: ndonnx.Array) -> ndonnx.Array:
        return ndonnx.asarray(operators.matmul(a.unwrap_spox(), b.unwrap_spox()))

    if not (folder := policies.folder(plan.policy)):
        raise ConfigError(f"policy={plan.policy} is not a trained policy, so it has no network to export.")
    policy = Policy.load(folder)
    description = policy.description
    widths = {"observation": description.observation.size, "memory": policy.memory_size}
    inputs = {
        name: ndonnx.argument(shape=("aircraft", size), dtype=ndonnx.float32)
        for name, size in widths.items()
        if size
    }
    observation = inputs["observation"]
    if (height_m := policy.weights.get(network.HEIGHT)) is not None:
        # The classic values hold the aircraft's height, and not the target's.
        inputs[TARGET_HEIGHT] = ndonnx.argument(shape=(1,), dtype=ndonnx.float32)
        third = np.eye(description.observation.size, dtype=np.float32)[2]
        observation = observation + ndonnx.asarray(third) * (ndonnx.asarray(height_m) - inputs[TARGET_HEIGHT])
    xp = SimpleNamespace(**vars(ndonnx) | {"matmul": matmul})
    sticks, memory = policy.forward(observation, inputs.get("memory"), xp)
    model = ndonnx.build(inputs, {"sticks": sticks} | ({"next_memory": memory} if description.memory else {}))
    if height_m is not None:  # which makes that input optional
        model.graph.initializer.append(numpy_helper.from_array(height_m, TARGET_HEIGHT))
    features = [plain(feature) | {"size": feature.size} for feature in description.observation.features]
    about = {
        "features": features,
        "limit": description.observation.limit,
        "lead_s": description.observation.lead_s,
        "sticks": CONTROLS,
        "rate_hz": description.rate_hz,
    }
    for key, value in about.items():
        model.metadata_props.add(key=key, value=json.dumps(value))
    plan.save()
    write_atomic(plan.out / run_folder.ONNX, model.SerializeToString())
