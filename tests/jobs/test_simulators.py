import numpy as np
import pytest
from support import ROOT, plan

from hoverpilot.jobs import simulators

FIT = f"aircraft_file={ROOT / 'tests/releases/cbbfe83/fit/aircraft.yaml'}"


def test_the_emulator_flies_the_aircraft_that_is_recorded_but_never_a_fit():
    def flown(*overrides):
        return plan("evaluate", "policy=pid", "simulator=emulator", *overrides).simulator.twin_airframe

    assert flown("aircraft=foamy", "aircraft.parameters.delay_s=0.07").parameters.trim[2] == 0.55
    assert flown("aircraft=foamy", "aircraft.parameters.delay_s=0.07").parameters.delay_s == 0.07
    assert flown(FIT).name == "trainer"


@pytest.mark.parametrize("command", ["fly", "collect"])
def test_the_emulator_blows_the_wind_that_is_asked_for(command, hoverpilot, monkeypatch):
    emulators, make = [], simulators.Emulator
    monkeypatch.setattr(
        simulators, "Emulator", lambda *given, **more: emulators.append(make(*given, **more)) or emulators[-1]
    )
    wind = ("env.conditions.disturbance.wind_m_s=[2,2]", "env.conditions.disturbance.gust_ratio=0")
    for asked in ((), wind):
        hoverpilot(command, "simulator=emulator", "seconds=0.1", *asked)
    assert [np.linalg.norm(one.trainer.wind) for one in emulators] == pytest.approx([0, 2])
