"""Flights on disk: Parquet, one file a flight, or several parts for a long one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hoverpilot.common.files import write_atomic
from hoverpilot.errors import FormatError, require_version
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import CONTROLS, FlightState, Target

FORMAT_VERSION = 2  # with the command's columns. A flight that only holds has none, and is version 1.
_HEADER = b"hoverpilot"
_SCALARS = ("time_s", "altitude_m", "lost_components")
_VECTORS = {
    "position": ("north_m", "east_m", "down_m"),
    "velocity": ("north_m_s", "east_m_s", "down_m_s"),
    "quaternion": ("qw", "qx", "qy", "qz"),
    "rates": ("roll_rad_s", "pitch_rad_s", "yaw_rad_s"),
}
_WIND = ("wind_north_m_s", "wind_east_m_s", "wind_down_m_s")
_COMMAND = (
    *("target_north_m", "target_east_m", "target_altitude_m"),
    *("target_north_m_s", "target_east_m_s", "target_down_m_s"),
    *("target_north_m_s2", "target_east_m_s2", "target_down_m_s2", "target_roll_rad_s"),
)


class FlightWriter:
    """Numbers flights on from those already in a folder, so that none is ever replaced."""

    def __init__(self, folder: Path, first_number: int = 0) -> None:
        self.folder = folder
        taken = (path.stem.split("-")[1] for path in folder.glob("flight-*-*.parquet"))
        self._number = 1 + max((int(number) for number in taken if number.isdigit()), default=-1)
        self._number = max(self._number, first_number)
        self._part = 0
        pa.array(np.zeros(1))  # pyarrow's lazy imports would otherwise stall the first write in the air

    def write(self, flight: Flight, *, last_part: bool = True) -> None:
        columns = {name: getattr(flight.states, name) for name in _SCALARS}
        for field, names in _VECTORS.items():
            columns |= dict(zip(names, getattr(flight.states, field).T, strict=True))
        columns |= dict(zip(CONTROLS, flight.actions.T, strict=True))
        if flight.states.wind is not None:
            columns |= dict(zip(_WIND, flight.states.wind.T, strict=True))
        if flight.commands is not None:
            columns |= dict(zip(_COMMAND, flight.commands.T, strict=True))
        if flight.flown_by is not None:
            columns["flown_by"] = flight.flown_by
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
        table = pa.table(columns, metadata={_HEADER: json.dumps(header)})
        pq.write_table(table, sink, use_dictionary=False, write_page_checksum=True)
        name = f"flight-{self._number:06d}-{self._part:05d}.parquet"
        write_atomic(self.folder / name, sink.getvalue().to_pybytes())
        self._number, self._part = (self._number + 1, 0) if last_part else (self._number, self._part + 1)


def load_flights(folder: Path | str, limit: int | None = None) -> list[Flight]:
    """The flights in a folder and below it, in the order flown."""
    return read_flights(flight_files(folder), limit)


def flight_files(folder: Path | str) -> list[Path]:
    paths = sorted(path for path in Path(folder).rglob("*.parquet") if not path.name.startswith("."))
    if not paths:
        raise FormatError(f"No flights (*.parquet) in {folder}. `hoverpilot collect` records some.")
    return paths


def read_flights(paths: Sequence[Path], limit: int | None = None) -> list[Flight]:
    flights: list[list[Flight]] = []
    expected = None
    for path in paths:
        part, number, index = _read(path)
        if (path.parent, number, index) != expected:
            if len(flights) == limit:
                break
            flights.append([])
        flights[-1].append(part)
        expected = (path.parent, number, index + 1)
    return [_join(parts) for parts in flights]


def _read(path: Path) -> tuple[Flight, int, int]:
    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
        header = json.loads((table.schema.metadata or {})[_HEADER])
        require_version(header["format_version"], FORMAT_VERSION, path)
        state = {name: table[name].to_numpy() for name in _SCALARS}
        commanded = {"commands": _COMMAND} if header["format_version"] > 1 else {}
        windy = {"wind": _WIND} if _WIND[0] in table.column_names else {}
        for field, names in (_VECTORS | {"actions": CONTROLS} | commanded | windy).items():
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
        )
        return flight, header["flight"], header["part"]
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
