"""The ranges of settings, and the one function that turns plain data into checked dataclasses."""

import copy
import functools
import operator
import reprlib
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar, overload

from annotated_types import Ge, Gt, Le, Lt
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from hoverpilot.errors import ConfigError

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Fraction = Annotated[float, Ge(0), Le(1)]
OpenFraction = Annotated[float, Gt(0), Lt(1)]
Discount = Annotated[float, Gt(0), Le(1)]
Stick = Annotated[float, Ge(-1), Le(1)]
Count = Annotated[int, Gt(0)]
Seed = Annotated[int, Ge(0), Lt(2**32)]
Port = Annotated[int, Ge(0), Le(65535)]
IF_SET = Field(exclude_if=operator.not_)  # for a key that is stored only where it is used

T = TypeVar("T")
Tree = dict[str, Any]  # settings as plain data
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
        parsed = _adapter(schema).validate_python((data,))[0]
        problems = list(_truths_read_as_numbers(data, parsed))
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()]
    if problems:
        raise ConfigError((f"{source}: " if source else "") + "\n".join(dict.fromkeys(problems)))
    return parsed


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


def with_changes(tree: Tree, changes: Tree) -> Tree:
    """A copy, with new values for these dotted keys."""
    tree = copy.deepcopy(tree)
    for key, value in changes.items():
        *path, last = key.split(".")
        functools.reduce(operator.getitem, path, tree)[last] = value
    return tree


def key_of(override: str) -> str:
    """The dotted key that an override sets. For a group, it is the key that the group's file fills."""
    return override.partition("=")[0].lstrip("+~").partition("@")[0].replace("/", ".")


def is_under(key: str, *prefixes: str) -> bool:
    """Whether a dotted key is one of `prefixes`, or lies under one."""
    return any(f"{key}.".startswith(f"{prefix}.") for prefix in prefixes)


def _truths_read_as_numbers(data: object, parsed: Any, key: str = "") -> Iterator[str]:
    """YAML reads on, off, yes and no as truths, and pydantic would take those for 1 and 0."""
    if isinstance(data, bool) and not isinstance(parsed, bool):
        yield f"{key}: should be a number, not true, false, on or off".lstrip(".: ")
    elif isinstance(data, dict):
        for name, value in data.items():
            part = parsed.get(name, value) if isinstance(parsed, dict) else getattr(parsed, name)
            yield from _truths_read_as_numbers(value, part, f"{key}.{name}")
    elif isinstance(data, list):
        for index, (value, part) in enumerate(zip(data, parsed, strict=True)):
            yield from _truths_read_as_numbers(value, part, f"{key}.{index}")


def _describe(problem: Any) -> str:
    path = [str(part) for part in problem["loc"][1:]]
    if path[:1] == ["simulator"]:
        del path[1:2]  # pydantic adds the simulator's name, which is no part of the key
    key = ".".join(path)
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
