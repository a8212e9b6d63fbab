"""A value that changes as training goes on."""

from typing import Annotated

from annotated_types import Gt, Le
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

# `from` is the value at the start, and `until` the share of training after which it is the usual one.
Ramp = TypedDict("Ramp", {"from": float, "until": Annotated[float, Gt(0), Le(1)]})


def ramped(ramp: Ramp, usual: float, progress: float) -> float:
    return ramp["from"] + (usual - ramp["from"]) * min(progress / ramp["until"], 1.0)
