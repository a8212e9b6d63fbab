import logging
import threading

import pytest

from hoverpilot.common.background import Background, logging_in_background


def test_a_failed_job_is_not_lost():
    with pytest.raises(ZeroDivisionError), Background() as background:
        background.do(lambda: 1 / 0)


def test_logging_does_not_wait_for_a_stuck_console(monkeypatch):
    freed, shown = threading.Event(), []

    class Stuck(logging.Handler):
        def emit(self, record):
            shown.append((freed.wait(5), record.getMessage()))

    monkeypatch.setattr(logging.getLogger("hoverpilot"), "handlers", [Stuck()])
    with logging_in_background():
        logging.getLogger("hoverpilot.envs").warning("late")
        freed.set()
    assert shown == [(True, "late")]
