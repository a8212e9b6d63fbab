"""Writes a reward design that a command has found, as a file for --config-dir."""

from typing import Any

import yaml

from hoverpilot.common.files import write_atomic
from hoverpilot.common.validation import plain
from hoverpilot.plans.base import Plan
from hoverpilot.task import RewardConfig

_USUAL: dict[str, Any] = {"kind": "penalty", "function": None, "params": {}}
_PARTS = ("function", "kind", "weight", "power", "cap", "params")
_ONE_LINE: dict[str, Any] = {
    "default_flow_style": True,
    "sort_keys": False,
    "width": 10_000,
    "allow_unicode": True,
}


def write(plan: Plan, name: str, design: RewardConfig, comment: str) -> str:
    """Writes the design and the user's Python files under the plan's out=, and returns the design's text."""
    write_atomic(plan.out / name, text := _text_of(design, comment))
    for place, content in plan.sources.items():
        if place.endswith(".py"):
            write_atomic(plan.out / place, content)
    return text


def _text_of(design: RewardConfig, comment: str) -> str:
    """Returns the design as YAML, one line a term. It inherits nothing, so it can be copied anywhere."""
    floor = [] if design.at_least is None else [f"at_least: {_whole_if_it_is(design.at_least)}"]
    lines = [f"# {' '.join(comment.split())}", *floor, "terms:"]
    for name, term in design.terms.items():
        whole = plain(term)
        keys = ("kind", "weight") if term.kind == "terminal" else _PARTS
        unusual = [key for key in keys if key not in _USUAL or whole[key] != _USUAL[key]]
        parts = {key: _whole_if_it_is(whole[key]) for key in unusual}
        parts |= {key: whole[key] for key in ("width", "ramp") if key in whole}
        lines.append("  " + yaml.safe_dump({name: parts}, **_ONE_LINE).strip()[1:-1])
    return "\n".join(lines) + "\n"


def _whole_if_it_is(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
