"""Marks for the fields of a plan. A field with no mark counts in both of its keys, and is fixed once begun.

Forgetting a mark therefore shows as two designs in a report, and cannot silently merge two.
"""

import functools
from dataclasses import fields, is_dataclass
from enum import Flag, auto
from typing import Any, get_args, get_type_hints


class Mark(Flag):
    NOT_TRAINING = auto()  # it does not shape what is learnt
    NOT_EXAM = auto()  # it does not make an exam harder or easier
    MAY_CHANGE = auto()  # resume= may give it another value


NOT_TRAINING, NOT_EXAM, MAY_CHANGE = Mark
NO_KEY = NOT_TRAINING | NOT_EXAM


@functools.cache
def marked(kind: Any, mark: Mark) -> tuple[str, ...]:
    """The dotted keys under a dataclass that have this mark, as the config spells them."""
    if not is_dataclass(kind):  # such as a union of dataclasses
        return tuple(key for part in get_args(kind) if isinstance(part, type) for key in marked(part, mark))
    annotated, bare, keys = get_type_hints(kind, include_extras=True), get_type_hints(kind), []
    for name in [field.name for field in fields(kind)]:
        if any(isinstance(note, Mark) and mark in note for note in get_args(annotated[name])):
            keys.append(name)
        else:
            keys += [f"{name}.{key}" for key in marked(bare[name], mark)]
    return tuple("routine" if key == "env.routine" else key for key in keys)
