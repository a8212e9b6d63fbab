"""Prints a vector env's steps a second under random actions. It runs in our venv and in the peers'."""

import sys
import time

import gymnasium
import numpy as np

STEPS = 500


def rate(env_id: str, count: int, **options: object) -> float:
    envs = gymnasium.make_vec(env_id, count, **options)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(STEPS)]
    for _ in range(2):  # the first pass compiles
        began = time.perf_counter()
        for action in actions:
            np.asarray(envs.step(action)[1])  # waits for JAX
    return count * STEPS / (time.perf_counter() - began)


if __name__ == "__main__":
    if sys.argv[1] == "crazyflow":
        import crazyflow.envs  # noqa: F401

        print(rate("DroneReachPos-v0", int(sys.argv[2]), freq=50))
    else:
        print(rate("hoverpilot:HoverPilot/Twin-v0", int(sys.argv[2])))
