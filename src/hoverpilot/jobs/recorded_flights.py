"""Finds the flights in a folder that a fit or a learner may use, and checks that a learner can."""

import hashlib
from pathlib import Path

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.envs.settings import EnvConfig
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import flight_files, read_flights

LEAST_S = 60  # of flying, to learn from
HOW_TO_RECORD = "`hoverpilot train algo=sac simulator=realflight out=first` records enough, in first/."


def is_of_an_exam(file: Path) -> bool:
    above = file.parent.parent
    marks = (run_folder.CONFIG, run_folder.EXAM, run_folder.plan_file("evaluate"))
    is_examined = any((above / name).exists() for name in marks)
    return above.name == run_folder.FAILURES or (file.parent.name == run_folder.FLIGHTS and is_examined)


def files_to_learn_from(folder: Path) -> list[Path]:
    """The flights under a folder.

    An exam's count only if their own folder, or their evaluation's, is named.
    """
    is_an_evaluation = (folder / run_folder.EXAM).is_file()
    every = flight_files(folder)
    files = [
        one for one in every if is_an_evaluation or folder in (one, one.parent) or not is_of_an_exam(one)
    ]
    if not files:
        raise ConfigError(
            f"flights={folder} holds only the flights of exams, and a policy that learnt from those would "
            f"not be examined fairly. {HOW_TO_RECORD} To use these all the same, "
            f"give flights={every[0].parent}"
        )
    return files


def checksum(folder: Path) -> str:
    """Identifies the flights to learn from by their content, wherever their folder is."""
    each = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files_to_learn_from(folder))
    return hashlib.sha256(b"".join(each)).hexdigest()


def load(folder: Path, env: EnvConfig) -> list[Flight]:
    """The flights to learn from. Raises if they are too few, or were not flown as this env flies."""
    flights = [flight for flight in read_flights(files_to_learn_from(folder)) if len(flight) > 1]
    if (flown_s := sum(flight.duration_s for flight in flights)) < LEAST_S:
        raise ConfigError(
            f"flights={folder} holds {flown_s:.0f} s of flying, and learning needs at least {LEAST_S} s. "
            + HOW_TO_RECORD
        )
    for flight in flights:
        if not np.isclose(flight.rate_hz, env.rate_hz):
            raise ConfigError(
                f"The flights in {flight.folder} were flown at {flight.rate_hz:g} Hz, and this run flies at "
                f"{env.rate_hz:g} Hz. Add env.rate_hz={flight.rate_hz:g}, or give flights of one rate."
            )
    for place in dict.fromkeys(flight.folder for flight in flights):
        sticks = np.concatenate([flight.actions[1:] for flight in flights if flight.folder == place])
        moved = [name for name, spread in zip(CONTROLS, np.ptp(sticks, axis=0), strict=True) if spread > 1e-6]
        if set(moved) != set(env.controls):
            raise ConfigError(
                f"The flights in {place} move {', '.join(moved) or 'no control'}, and this run moves "
                f"{', '.join(env.controls)}. Add env.controls=[{','.join(moved)}], or give other flights."
            )
    return flights
