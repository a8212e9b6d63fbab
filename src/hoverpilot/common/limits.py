"""Sizes far above real use. Past one, a command is refused before it takes the memory or the time."""

from typing import Annotated

from annotated_types import Gt, Le

from hoverpilot.errors import ConfigError

Aircraft = Annotated[int, Gt(0), Le(65_536)]  # flown at once
EPISODES = 100_000
Episodes = Annotated[int, Gt(0), Le(EPISODES)]
ExamSeconds = Annotated[float, Gt(0), Le(3600)]
Repeats = Annotated[int, Gt(0), Le(256)]  # held steps, threads, critics
Transitions = Annotated[int, Gt(0), Le(10_000_000)]  # in a rollout or a replay buffer
BatchSize = Annotated[int, Gt(0), Le(1_000_000)]
LAYERS, LAYER_WIDTH = 16, 4096
Width = Annotated[int, Gt(0), Le(LAYER_WIDTH)]
JOBS = 10_000  # of a sweep, a study or a search
Jobs = Annotated[int, Gt(0), Le(JOBS)]
LEGS = 1000  # of a routine
YAML_BYTES, YAML_DEPTH, YAML_VALUES = 1_000_000, 40, 20_000


def require_jobs(count: float) -> None:
    if not 0 < count <= JOBS:
        raise ConfigError(f"A study has from 1 job to the limit of {JOBS:,}.")
