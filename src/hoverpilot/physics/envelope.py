"""What an aircraft's controls can and cannot do in a steady hover, from the twin's own equations."""

import math

from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.expo import after_stall, deflection_for

FASTEST_WIND_M_S, FASTEST_ROLL_DEG_S = 20.0, 1080.0


def roll_limits_deg_s(a: Parameters) -> tuple[float, float]:
    """At full aileron, left and right. The propeller's torque helps one and fights the other."""
    trim = a.roll_authority * deflection_for(a.aileron_trim, a.expo)
    left = math.degrees(_balance(abs(a.roll_authority) + trim, a.roll_damping, a.spin_drag))
    right = math.degrees(_balance(abs(a.roll_authority) - trim, a.roll_damping, a.spin_drag))
    return min(left, FASTEST_ROLL_DEG_S), min(right, FASTEST_ROLL_DEG_S)


def wind_limits_m_s(a: Parameters) -> tuple[float, float]:
    """The steady wind in which full throw just stops the nose from weathervaning: from the worst side, and
    from the best. At best it comes on the diagonal, where the elevator and the rudder share the load."""
    axes = (
        (a.pitch_authority, a.elevator_trim, a.pitch_weathervane, a.elevator_stall),
        (a.yaw_authority, a.rudder_trim, a.yaw_weathervane, a.rudder_stall),
    )

    def wind(crossflow: float) -> float:
        return min(_balance(crossflow, 1, a.airspeed_gain), FASTEST_WIND_M_S)

    def spare(trim: float, stall: float, side: int) -> float:
        strongest = 1 / math.sqrt(max(stall, 1))
        return after_stall(strongest, stall) + side * abs(after_stall(deflection_for(trim, a.expo), stall))

    worst, best = (
        [
            abs(authority) * spare(trim, stall, side) / max(abs(vane), 1e-3)
            for authority, trim, vane, stall in axes
        ]
        for side in (-1, 1)
    )
    return wind(min(worst)), wind(math.hypot(*best))


def _balance(push: float, linear: float, square: float) -> float:
    """The x at which linear × x + square × x² equals `push`."""
    return 2 * push / max(linear + math.sqrt(max(linear**2 + 4 * square * push, 0)), 1e-9)
