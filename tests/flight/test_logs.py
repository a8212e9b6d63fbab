from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import support

from hoverpilot.errors import FormatError
from hoverpilot.flight import logs


def test_a_flight_comes_back_as_it_was_saved(tmp_path):
    saved = support.flight(
        [0, 1, 7], actions=np.random.default_rng(0).random((3, 4)), reason="out_of_bounds_radius"
    )
    logs.FlightWriter(tmp_path).write(saved)
    (loaded,) = logs.load_flights(tmp_path)
    np.testing.assert_equal(vars(loaded.states), vars(saved.states[:]))
    np.testing.assert_equal(loaded.actions, saved.actions)
    assert (loaded.target, loaded.termination_reason, loaded.terminated) == (
        (0, 0, 2),
        "out_of_bounds_radius",
        True,
    )


def test_parts_join_and_a_new_writer_replaces_nothing(tmp_path):
    writer = logs.FlightWriter(tmp_path)
    writer.write(support.flight([0, 1]), last_part=False)
    writer.write(support.flight([2]), last_part=False)  # and then the process is killed
    logs.FlightWriter(tmp_path).write(support.flight([5]))
    assert [f.states.position[:, 0].tolist() for f in logs.load_flights(tmp_path)] == [[0, 1, 2], [5]]


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(logs, "FORMAT_VERSION", 3)
        logs.FlightWriter(tmp_path).write(replace(support.flight([0]), commands=np.zeros((1, 10))))
    with pytest.raises(FormatError, match="format version 3"):
        logs.load_flights(tmp_path)


def test_what_is_no_flight_is_named(tmp_path):
    with pytest.raises(FormatError, match="No flights"):
        logs.load_flights(tmp_path)
    pq.write_table(pa.table({"x": [1]}), tmp_path / "other.parquet")
    with pytest.raises(FormatError, match=r"other\.parquet is not a HoverPilot flight"):
        logs.load_flights(tmp_path)
