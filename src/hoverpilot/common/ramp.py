"""A value that changes as training goes on."""

from typing import Annotated, NotRequired

from annotated_types import Gt, Le
from pydantic import AfterValidator
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from hoverpilot.common.validation import Fraction

# The value is `from`, or 0, up to the share of training `after`, and the usual one from the share `until`.
_Ramp = TypedDict(
    "_Ramp",
    {"from": NotRequired[float], "after": NotRequired[Fraction], "until": Annotated[float, Gt(0), Le(1)]},
)


def _checked(ramp: _Ramp) -> _Ramp:
    if ramp.get("after", 0) >= ramp["until"]:
        raise ValueError("after must be under until, as both are shares of training")
    return {"from": 0.0, **ramp}


Ramp = Annotated[_Ramp, AfterValidator(_checked)]


def ramped(ramp: Ramp, usual: float, progress: float) -> float:
    after = ramp.get("after", 0)
    share = min(max(progress - after, 0) / (ramp["until"] - after), 1.0)
    return ramp["from"] + (usual - ramp["from"]) * share
