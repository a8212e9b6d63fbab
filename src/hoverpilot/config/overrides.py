"""Keeps what a user types as text on its way through Hydra's grammar."""

import re
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from hoverpilot.config.yaml_files import refuse_old_resolvers
from hoverpilot.errors import ConfigError

PATH_KEYS = ("policy", "init", "resume", "flights", "runs", "aircraft_file")
_TEXT_KEYS = (*PATH_KEYS, "out", "name", "experiment", "rerun", "rank_by", "baseline", "simulator.airframe")
_RECIPE = "+recipe@_global_"  # appended, so that it goes on top of any command's config
_FOR_HYDRA = re.compile(r"|null|['\"].*", re.S)
# Keys that a file may leave out. The schema still refuses a misspelt one.
_OPTIONAL = re.compile(
    r"reward\.terms\.\w+\.(params\.\w+|power|cap|width|ramp(\.\w+)?)|reward\.at_least|exam\.at_most\.\w+"
)
_SWEEP = re.compile(r"(choice|sort|shuffle)\(.*\)")
_PLAIN = re.compile(r"(?!(true|false|null|inf|nan)$)[a-z/][a-z0-9_./-]*", re.I | re.A)


def prepare(overrides: Sequence[str], *, sweep: bool = False) -> list[str]:
    """Quote paths, names and non-ASCII values, which Hydra's grammar would otherwise interpret or refuse."""
    if isinstance(overrides, str):
        raise ConfigError(f"overrides is a list, such as [{overrides!r}].")
    prepared = []
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals and not key.startswith("~"):
            raise ConfigError(
                f"{override!r} is not key=value. Put no spaces around =, and quote a value that has some."
            )
        if key not in _TEXT_KEYS:
            refuse_old_resolvers(value, f"{key}=")
        if key in ("recipe", "+recipe"):
            key = _RECIPE
        if _OPTIONAL.fullmatch(key):
            key = f"++{key}"
        is_text = key in _TEXT_KEYS or not value.isascii()
        if is_text and not _FOR_HYDRA.fullmatch(value) and not (sweep and _SWEEP.fullmatch(value)):
            parts = value.split(",") if sweep and key != "out" else [value]
            value = ",".join(part if _PLAIN.fullmatch(part) else literal(part) for part in parts)
        prepared.append(key + equals + value)
    return prepared


def as_the_user_typed(override: str) -> str:
    """An override without the prefixes that `prepare` gave its key."""
    return override.removeprefix("++").replace(f"{_RECIPE}=", "recipe=")


def literal(text: object) -> str:
    """Text in quotes, which Hydra's grammar takes as it is."""
    return QuotedString(str(text).replace("${", r"\${"), Quote.single).with_quotes()


def as_text(value: Any) -> Any:
    """Plain data for a config, in which no string is an interpolation."""
    if isinstance(value, dict):
        return {key: as_text(one) for key, one in value.items()}
    if isinstance(value, list):
        return [as_text(one) for one in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
