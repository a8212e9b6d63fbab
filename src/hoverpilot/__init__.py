"""Teach an RC airplane to hover. Importing the package registers its Gymnasium envs."""

import gymnasium

gymnasium.register(
    "HoverPilot/RealFlight-v0", entry_point="hoverpilot.factory:make_realflight_env", nondeterministic=True
)
gymnasium.register(
    "HoverPilot/Twin-v0",
    entry_point="hoverpilot.factory:make_twin_env",
    vector_entry_point="hoverpilot.factory:make_twin_vector_env",
)
