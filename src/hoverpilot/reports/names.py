"""Names designs by the settings in which they differ."""

import math
from collections.abc import Sequence

from hoverpilot.common.validation import Tree, is_under, key_of
from hoverpilot.plans.keys import differing

SHORT = 28  # characters, past which a name is too long for a sentence or a legend


def differences(designs: Sequence[Tree]) -> dict[str, list[object]]:
    """Each design's value of the settings in which they differ. A term that one lacks has a weight of 0."""
    rows = {}
    for key in telling(differing(designs), spelt_out="reward"):
        term, _, part = key.rpartition(".")
        values = [design.get(key) for design in designs]
        with_the_term = [design.get(key) for design in designs if f"{term}.weight" in design]
        if key.startswith("reward.terms.") and part == "weight":
            rows[key] = [value or 0 for value in values]
        elif key not in ("name", "reward.name") and (not with_the_term or _vary(with_the_term)):
            rows[key] = values
    return {_short(key): values for key, values in rows.items() if _vary(values)}


def as_typed(designs: Sequence[Tree], plans: Sequence[Tree]) -> Sequence[Tree]:
    """The designs with only the overrides that their sweep typed, if those tell them all apart."""
    typed = []
    for design, plan in zip(designs, plans, strict=True):
        words = (one.lstrip("+").partition("=") for one in plan.get("swept", ()))
        swept = {key: value for key, _, value in words if key not in ("name", "reward")}
        typed.append({"name": design["name"], "reward.name": design["reward.name"]} | swept)
    varying = {"seed", "reward", *map(key_of, typed[0])}
    shared = {tuple(one for one in plan["overrides"] if key_of(one) not in varying) for plan in plans}
    is_one_sweep = all(plan.get("swept") for plan in plans) and len(shared) == len({*map(tuple, typed)}) == 1
    return typed if is_one_sweep and len({*map(str, typed)}) == len(typed) else designs


def names(designs: Sequence[Tree]) -> list[str]:
    """Each design's name, and whatever sets it apart from others of that name."""
    return [
        " ".join([_base(design), *(f"{_short(key)}={design.get(key)}" for key in _apart(design, designs))])
        for design in designs
    ]


def labels(designs: Sequence[Tree]) -> list[str]:
    """Returns the designs' names, or if any is long, only what differs: `position 1.4, spin 0.4`."""
    whole = names(designs)
    if max(map(len, whole)) <= SHORT:
        return whole
    short = []
    for design in designs:
        parts = [
            f"{word(key)}{'=' if '/' in key else ' '}{setting(design.get(key))}"
            for key in _apart(design, designs)
        ]
        base = [_base(design)] if _vary([_base(other) for other in designs]) or not parts else []
        short.append(", ".join([*base, *parts]))
    return short if len(set(short)) == len(short) else whole


def axes(designs: Sequence[Tree]) -> dict[str, dict[str, list[int]]]:
    """Maps each setting and value to its designs' rows. It is empty unless they form a grid of settings."""
    found: dict[str, dict[str, list[int]]] = {}
    for key in sorted(telling(differing(designs)), key=lambda key: key == "name"):
        values: dict[str, list[int]] = {}
        for row, design in enumerate(designs):
            values.setdefault(setting(design.get(key)), []).append(row)
        goes_with_another = any([*values.values()] == [*other.values()] for other in found.values())
        if len(values) < len(designs) and not goes_with_another:
            found[_short(key)] = values
    combinations = {
        tuple(value for values in found.values() for value in values if row in values[value])
        for row in range(len(designs))
    }
    is_grid = len(combinations) == len(designs) == math.prod(map(len, found.values()))
    return found if is_grid and len(found) > 1 else {}


def setting(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _base(design: Tree) -> str:
    return design["name"] or design["reward.name"]


def _apart(design: Tree, everyone: Sequence[Tree]) -> list[str]:
    namesakes = [other for other in everyone if _base(other) == _base(design)]
    return sorted({key for other in namesakes for key in telling(differing([design, other]))})


def _vary(values: Sequence[object]) -> bool:
    return any(value != values[0] for value in values)


def telling(keys: Sequence[str], spelt_out: str = "") -> list[str]:
    """Returns the keys without those that another implies.

    A group's name implies its keys, except in the group `spelt_out`, and the algorithm implies `steps`.
    """
    groups = [key.removesuffix(".name") for key in keys if key.endswith(".name")]
    groups = [group for group in groups if group != spelt_out]
    implied = [*groups, "steps"] if "algo" in groups else groups
    return [key for key in keys if key.endswith(".name") or not is_under(key, *implied)]


def _short(key: str) -> str:
    return key.removesuffix(".name").removeprefix("reward.terms.")


def word(key: str) -> str:
    if not key.startswith("reward.terms."):
        return _short(key).rpartition(".")[2]
    term, *_, part = _short(key).split(".")
    term = term.removesuffix("_penalty").removesuffix("_bonus")
    return term if part == "weight" else f"{term} {part}"


def listed(words: Sequence[str]) -> str:
    """Joins words as "a, b and c", with semicolons if any of them holds a comma."""
    comma = "; " if any(", " in one for one in words) else ", "
    return " and ".join(filter(None, [comma.join(words[:-1]), *words[-1:]]))
