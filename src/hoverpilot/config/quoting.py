"""Keeps what a user types as text on its way through Hydra's grammar."""

import re
from collections.abc import Sequence

from hydra.core.override_parser.types import Quote, QuotedString

PATH_KEYS = ("policy", "init", "resume", "flights", "runs", "aircraft_file")
_TEXT_KEYS = (*PATH_KEYS, "out", "name", "experiment", "rerun", "rank_by", "simulator.airframe")
_FOR_HYDRA = re.compile(r"|null|['\"].*", re.S)
_SWEEP = re.compile(r"(choice|sort|shuffle)\(.*\)")
_PLAIN = re.compile(r"(?!(true|false|null|inf|nan)$)[a-z/][a-z0-9_./-]*", re.I | re.A)


def quote(overrides: Sequence[str], *, sweep: bool = False) -> list[str]:
    """Quote paths, names and non-ASCII values, which Hydra's grammar would otherwise interpret or refuse."""
    quoted = []
    for override in overrides:
        key, equals, value = override.partition("=")
        is_text = key in _TEXT_KEYS or not value.isascii()
        if equals and is_text and not _FOR_HYDRA.fullmatch(value) and not (sweep and _SWEEP.fullmatch(value)):
            parts = value.split(",") if sweep and key != "out" else [value]
            value = ",".join(part if _PLAIN.fullmatch(part) else literal(part) for part in parts)
        quoted.append(key + equals + value)
    return quoted


def literal(text: object) -> str:
    return QuotedString(str(text).replace("${", r"\${"), Quote.single).with_quotes()
