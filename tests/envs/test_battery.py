from support import captured_log, task, wire

from hoverpilot.envs.battery import Battery
from hoverpilot.envs.lifecycle import Event, classify


def shares(*readings):
    battery, found = Battery(), []
    for left_mah, event in readings:
        battery.see(wire(m_batteryRemainingCapacity_MAH=left_mah), event)
        found.append(battery.share)
    return found


def test_a_share_is_known_only_from_a_reset_of_the_same_model():
    assert shares((1900, Event.GAP), (1890, Event.FRAME)) == [None, None]
    assert shares((4000, Event.REPOSITION), (3800, Event.FRAME), (1000, Event.REPOSITION)) == [1, 0.95, 1]
    assert shares((4000, Event.REPOSITION), (1000, Event.GAP), (990, Event.FRAME)) == [1, None, None]
    assert shares((-1, Event.REPOSITION), (-1, Event.FRAME)) == [None, None]


def test_a_real_pack_is_known_after_its_reset():
    log, battery = captured_log("manoeuvres-and-reset.csv.gz"), Battery()
    for before, state in zip([None, *log], log, strict=False):
        battery.see(state, classify(before, state, task().env.readiness))
    assert 0.8 < battery.share <= 1
