"""The ranges of settings, and the one function that turns plain data into checked dataclasses."""

import functools
import operator
import reprlib
from typing import Annotated, Any, TypeVar, overload

from annotated_types import Ge, Gt, Le, Lt
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from hoverpilot.errors import ConfigError

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Fraction = Annotated[float, Ge(0), Le(1)]
OpenFraction = Annotated[float, Gt(0), Lt(1)]
Stick = Annotated[float, Ge(-1), Le(1)]
Count = Annotated[int, Gt(0)]
Seed = Annotated[int, Ge(0), Lt(2**32)]
Port = Annotated[int, Ge(0), Le(65535)]
IF_SET = Field(exclude_if=operator.not_)  # for a key that an older format lacks

T = TypeVar("T")
_RULES = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


@functools.cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    # Wrapped in a tuple, because pydantic applies rules to a dataclass only from outside it.
    return TypeAdapter(tuple[schema], config=_RULES)


@overload
def parse(schema: type[T], data: object, source: object = None) -> T: ...
@overload
def parse(schema: object, data: object, source: object = None) -> Any: ...
def parse(schema: Any, data: object, source: object = None) -> Any:
    """Build the dataclass `schema` from dicts and lists, or name every key that is wrong."""
    try:
        return _adapter(schema).validate_python((data,))[0]
    except ValidationError as error:
        lines = dict.fromkeys(_describe(problem) for problem in error.errors())
        raise ConfigError((f"{source}: " if source else "") + "\n".join(lines)) from None


def plain(settings: object) -> dict[str, Any]:
    """The inverse of `parse`: dicts and lists that JSON and YAML can hold."""
    schema: Any = type(settings)
    return _adapter(schema).dump_python((settings,), mode="json")[0]


def flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under their dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def _describe(problem: Any) -> str:
    key = ".".join(str(part) for part in problem["loc"][1:])
    value = problem["input"]
    match problem["type"]:
        case "invalid_key" | "unexpected_keyword_argument" if str(problem["loc"][-1])[0].isdigit():
            text = "a number cannot be a key; is there a decimal comma just before it?"
        case "unexpected_keyword_argument":
            text = "unknown key; check its spelling"
        case "missing":
            text = "this key is required"
        case "value_error":
            text = str(problem["ctx"]["error"])
        case "float_parsing" if "," in str(value):
            text = f"{value!r} is not a number; use a decimal point and no commas"
        case "less_than_equal":
            text = f"{value} is over the limit of {problem['ctx']['le']:,}"
        case _:
            text = f"{problem['msg'].replace('Input should', 'should')}, not {reprlib.repr(value)}"
    return f"{key}: {text}" if key else text
