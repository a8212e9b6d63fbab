"""Files that are whole or absent, however the process ends, and that are refused when they are not."""

import contextlib
import csv
import errno
import hashlib
import io
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import yaml

from hoverpilot.common import limits
from hoverpilot.errors import ConfigError, FormatError, WriteError

_CHECKSUM = "sha256"
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_atomic(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def cannot_write(path: Path, error: OSError) -> WriteError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    advice = "Free some space" if full else "Mend that"
    return WriteError(f"Cannot write {path}: {error.strerror or error}. {advice}, or choose another out=.")


def write_json(path: Path, data: object) -> None:
    write_atomic(path, json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def write_yaml(path: Path, data: object) -> None:
    write_atomic(path, yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True))


def write_csv(path: Path, rows: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    """The columns are these, then any other key of the rows. A user's text stays text in a spreadsheet."""
    header = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows([_cell(row.get(key)) for key in header] for row in rows)
    write_atomic(path, text.getvalue())


def _cell(value: object) -> object:
    runs_as_a_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA)
    return f"'{value}" if runs_as_a_formula else value


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise FormatError(f"Cannot read {path}: {error}") from None


def require_small_yaml(path: Path) -> None:
    """Measures it without building it. What is not YAML at all is left for its reader to explain."""
    if path.stat().st_size > limits.YAML_BYTES:
        raise ConfigError(f"{path} is over the limit of {limits.YAML_BYTES:,} bytes.")
    if excess := _excess(path.read_bytes()):
        raise ConfigError(f"{path} {excess}.")


def _excess(content: bytes) -> str | None:
    values, named = 0, dict[str | None, int]()
    inside: list[tuple[str | None, int]] = []
    with contextlib.suppress(yaml.YAMLError):
        for event in yaml.parse(content, yaml.CSafeLoader):
            values += named.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if isinstance(event, yaml.CollectionStartEvent):
                inside.append((event.anchor, values))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = inside.pop()
                named[anchor] = values - before
            if len(inside) > limits.YAML_DEPTH:
                return f"is nested deeper than the limit of {limits.YAML_DEPTH}"
            if values > limits.YAML_VALUES:
                return f"holds more than the limit of {limits.YAML_VALUES:,} values"
    return None


def write_tensors(path: Path, tensors: Mapping[str, np.ndarray], notes: Mapping[str, str] = {}) -> None:
    """Safetensors, with a checksum."""
    packed = {name: np.asarray(values, order="C") for name, values in tensors.items()}
    write_atomic(path, safetensors.numpy.save(packed, {**notes, _CHECKSUM: _checksum(packed, notes)}))


def read_tensors(path: Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The tensors and the notes. A file that holds no checksum is taken as it is."""
    try:
        with safetensors.safe_open(path, "np") as file:
            notes = file.metadata() or {}
            tensors = {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError, TypeError) as error:
        raise FormatError(f"{path} is damaged or missing: {error}") from None
    if (stored := notes.pop(_CHECKSUM, None)) and stored != _checksum(tensors, notes):
        raise FormatError(f"{path} is damaged: its checksum does not match. Copy it again from its source.")
    return tensors, notes


def _checksum(tensors: Mapping[str, np.ndarray], notes: Mapping[str, str]) -> str:
    digest = hashlib.sha256(json.dumps(sorted(notes.items())).encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()
