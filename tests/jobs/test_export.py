import json
import shutil
from pathlib import Path

import gymnasium
import mlflow
import numpy as np
import onnx
import onnxruntime
import pytest
from support import QUICK, ROOT, read

from hoverpilot import sb3
from hoverpilot.pilots import network
from hoverpilot.pilots.policy import SHIPPED, Policy
from hoverpilot.tracking import Tracker, models

HOVER = np.array([0.78, 0, 0.65, 0])
OFF_POLICY = ("algo.params.learning_starts=100", "algo.params.buffer_size=1000")
KINDS = {
    "ppo-two-controls": ("env.controls=[elevator,throttle]",),
    "sac-classic": ("algo=sac", "env/observation=classic", *OFF_POLICY),
    "td3": ("algo=td3", *OFF_POLICY),
    "generalist": SHIPPED,
    "released": ROOT / "tests/releases/1c1a4a4/policy",
}


@pytest.mark.parametrize("policy", ["run", "generalist"])
def test_an_export_flies_a_routine_as_its_policy_does_with_no_if_node(policy, untrained, hoverpilot):
    folder = untrained if policy == "run" else policy
    hoverpilot("export", f"policy={folder}", "out=export")
    model, flown = onnx.load("export/policy.onnx"), Policy.load(folder)
    assert "If" not in {node.op_type for node in model.graph.node}
    assert [one.version for one in model.opset_import] == [21]
    if policy == "run":
        assert {one.key: json.loads(one.value) for one in model.metadata_props}["lead_s"] == 0.4
        session = onnxruntime.InferenceSession("export/policy.onnx")
        env = gymnasium.make("HoverPilot/Twin-v0", overrides=["env/observation=compact"])
        env.reset(seed=0)
        env.unwrapped.set_target((0, 0, 2), acceleration=(1, 0, 0))
        observation = env.step(HOVER)[0]
        (sticks,) = session.run(None, {"observation": observation[None]})
        np.testing.assert_allclose(sticks, flown.act(env.unwrapped.current), atol=1e-5)


def test_an_export_of_the_classic_values_takes_the_targets_height(hoverpilot):
    hoverpilot("train", *QUICK, "env/observation=classic", "out=run")
    hoverpilot("export", "policy=run")
    env = gymnasium.make("HoverPilot/Twin-v0")
    inputs = {"observation": env.reset(seed=0, options={"target": (0, 0, 3)})[0][None]}
    (sticks,) = onnxruntime.InferenceSession("run/policy.onnx").run(
        None, inputs | {"target_height_m": np.float32([3])}
    )
    np.testing.assert_allclose(sticks, Policy.load("run").act(env.unwrapped.current), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_onnx_mlflow_and_sb3_give_what_the_policy_gives(kind, hoverpilot):
    if isinstance(KINDS[kind], Path):
        shutil.copytree(KINDS[kind], "own")
        with Tracker("hoverpilot").running(Path("own"), kind, {}) as run:
            models.log_model(run, Path("own"))
    else:
        hoverpilot("train", *QUICK, *KINDS[kind], "out=own")
    hoverpilot("export", "policy=own")
    policy, session = Policy.load("own"), onnxruntime.InferenceSession("own/policy.onnx")
    logged = mlflow.pyfunc.load_model(f"runs:/{read('own/run.json')['mlflow_run_id']}/model")
    size = policy.description.observation.size
    memories = [np.zeros((3, policy.memory_size), np.float32)] * 2
    for seen in np.random.default_rng(0).uniform(-1, 1, (30, 3, size)).astype(np.float32):
        if policy.description.memory:
            exported, memories[0] = session.run(None, {"observation": seen, "memory": memories[0]})
            served, memories[1] = logged.predict({"observation": seen, "memory": memories[1]}).values()
        else:
            (exported,), served = session.run(None, {"observation": seen}), logged.predict(seen)
        assert np.abs([exported, served] - policy.predict(seen)).max() < 1e-5
    features = json.loads(session.get_modelmeta().custom_metadata_map["features"])
    assert sum(feature["size"] for feature in features) == size

    model = sb3.load_model("own", n_envs=4)
    again = sb3.save_policy(model, "again")
    unit = network.run(np, again.description.layers, again.weights, seen).clip(-1, 1)
    assert model.predict(seen, deterministic=True)[0] == pytest.approx(unit, abs=1e-5)
    if not policy.description.memory:
        assert (Policy.load("again").predict(seen) == policy.predict(seen)).all()
