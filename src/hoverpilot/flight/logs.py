"""Flights on disk: Parquet, one file a flight, or several parts for a long one."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.errors import FormatError, require_version
from hoverpilot.flight.flight import COMMAND, SCALARS, VECTORS, WIND, Flight
from hoverpilot.flight.state import CONTROLS, FlightState, Target

FORMAT_VERSION = 2  # with the command's columns. A flight that only holds has none, and is version 1.
_HEADER = b"hoverpilot"
_NAME = re.compile(r"flight-(\d+)-\d+\.parquet")


class FlightWriter:
    """Numbers flights on from those already in a folder, so that none is ever replaced."""

    def __init__(self, folder: Path, first_number: int = 0) -> None:
        self.folder = folder
        taken = filter(None, (_NAME.fullmatch(path.name) for path in folder.glob("*.parquet")))
        self._number = 1 + max((int(named[1]) for named in taken), default=-1)
        self._number = max(self._number, first_number)
        self._part = 0
        pa.array(np.zeros(1))  # pyarrow's lazy imports would otherwise stall the first write in the air

    def write(self, flight: Flight, *, last_part: bool = True) -> None:
        header = {
            "format_version": 1 if flight.commands is None else FORMAT_VERSION,
            "flight": self._number,
            "part": self._part,
            "target": flight.target._asdict(),
            "centre": flight.centre,
            "rate_hz": flight.rate_hz,
            "termination_reason": flight.termination_reason,
            "terminated": flight.terminated,
            "boundary": flight.boundary,
            "exam": flight.exam,
        }
        sink = pa.BufferOutputStream()
        table = pa.table(flight.columns(), metadata={_HEADER: json.dumps(header)})
        pq.write_table(table, sink, use_dictionary=False, write_page_checksum=True)
        name = f"flight-{self._number:06d}-{self._part:05d}.parquet"
        write_atomic(self.folder / name, sink.getvalue().to_pybytes())
        self._number, self._part = (self._number + 1, 0) if last_part else (self._number, self._part + 1)


def load_flights(folder: Path | str, limit: int | None = None) -> list[Flight]:
    """The flights in a folder and below it, in the order flown."""
    return read_flights(flight_files(folder), limit)


def flight_files(folder: Path | str) -> list[Path]:
    """The files under a folder, but for those set aside in earlier/. For a file, every part of its flight."""
    if (file := Path(folder)).is_file():
        named = _NAME.fullmatch(file.name)
        return sorted(file.parent.glob(f"flight-{named[1]}-*.parquet")) if named else [file]
    paths = sorted(path for path in Path(folder).rglob("*.parquet") if not path.name.startswith("."))
    paths = [path for path in paths if run_folder.EARLIER not in path.relative_to(folder).parts]
    if not paths:
        raise FormatError(f"No flights (*.parquet) in {folder}. `hoverpilot collect` records some.")
    return paths


def read_flights(paths: Sequence[Path], limit: int | None = None) -> list[Flight]:
    flights: list[list[Flight]] = []
    expected = None
    for path in paths:
        part, index = _read(path)
        if (part.folder, part.number, index) != expected:
            if len(flights) == limit:
                break
            flights.append([])
        flights[-1].append(part)
        expected = (part.folder, part.number, index + 1)
    return [_join(parts) for parts in flights]


def _read(path: Path) -> tuple[Flight, int]:
    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
        header = json.loads((table.schema.metadata or {})[_HEADER])
        require_version(header["format_version"], FORMAT_VERSION, path)
        state = {name: table[name].to_numpy() for name in SCALARS}
        commanded = {"commands": COMMAND} if header["format_version"] > 1 else {}
        windy = {"wind": WIND} if WIND[0] in table.column_names else {}
        for field, names in (VECTORS | {"actions": CONTROLS} | commanded | windy).items():
            state[field] = np.column_stack([table[name].to_numpy() for name in names])
        if not len(table) or not all(np.isfinite(values).all() for values in state.values()):
            raise FormatError(f"{path} is empty or holds numbers that are not finite.")
        actions, commands = state.pop("actions"), state.pop("commands", None)
        flight = Flight(
            FlightState(**state),
            actions,
            Target(**header["target"]),
            tuple(header["centre"]),
            header["rate_hz"],
            header["termination_reason"],
            header["terminated"],
            commands,
            header.get("boundary"),
            header.get("exam"),
            tuple(table["flown_by"].to_pylist()) if "flown_by" in table.column_names else None,
            header["flight"],
            path.parent,
        )
        return flight, header["part"]
    except (pa.ArrowException, OSError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise FormatError(f"{path} is not a HoverPilot flight, or is damaged: {error!r}") from None


def _join(parts: Sequence[Flight]) -> Flight:
    states = FlightState.concatenate([part.states for part in parts])
    actions, commands = np.concatenate([part.actions for part in parts]), None
    if any(part.commands is not None for part in parts):
        commands = np.concatenate([np.hstack([part.targets, part.motion]) for part in parts])
    flown_by = tuple(who for part in parts for who in part.flown_by or ()) or None
    whole = replace(parts[-1], states=states, actions=actions, target=parts[0].target)
    return replace(whole, commands=commands, flown_by=flown_by)
