"""JSBSim behind the emulator: its rigid body, motor, propeller and servos, not the twin's equations."""

import math
import tempfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import jsbsim
import numpy as np

from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import frames
from hoverpilot.flight.state import throttle_stick
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES, Airframe, Surface
from hoverpilot.physics.single import STILL, Motion, spawn_sticks

STEP_S = 0.002
FEET = 1 / 0.3048
GROUND_M = 100.0  # above JSBSim's own, which the trainer's floor replaces
IDLE = 0.06  # JSBSim's propeller divides by its speed, so the motor never quite stops
SPIN_UP_S = 1.0
_STICKS = ("fcs/aileron-cmd-norm", "fcs/elevator-cmd-norm", "fcs/throttle-cmd-norm", "fcs/rudder-cmd-norm")
_COMPASS = ("north", "east", "down")


def _flap_effect(surface: Surface) -> float:
    """Thin-aerofoil theory's angle of attack for each unit of flap, less a fifth for the hinge gap."""
    hinge = math.acos(2 * surface.flap_share - 1)
    return 0.8 * (1 - (hinge - math.sin(hinge)) / math.pi)


def _load(airframe: Airframe) -> "jsbsim.FGFDMExec":
    loader = jinja2.FileSystemLoader(AIRFRAMES)
    templates = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined)
    templates.globals.update(ft=FEET, ft2=FEET**2, rad=math.pi / 180)
    templates.globals.update(a=airframe, lift_slope=2.0, plate_drag=1.2, flap_effect=_flap_effect)
    jsbsim.FGJSBBase().debug_lvl = 0
    with tempfile.TemporaryDirectory() as root:
        for name in ("aircraft", "motor", "propeller"):
            Path(root, f"{name}.xml").write_text(templates.get_template(f"{name}.xml.j2").render(), "utf-8")
        fdm = jsbsim.FGFDMExec(root)
        fdm.set_dt(STEP_S)
        fdm.load_model_with_paths("aircraft", root, root, root, False)
    return fdm


class JsbsimPhysics:
    def __init__(self, airframe: Airframe) -> None:
        self._airframe, self._fdm = airframe, _load(airframe)
        node: Any = self._fdm.get_property_manager().get_node
        winds = [f"atmosphere/wind-{to}-fps" for to in _COMPASS]
        self._inputs = [node(name).set_double_value for name in (*_STICKS, *winds)]
        self._velocity = [node(f"velocities/v-{to}-fps").get_double_value for to in _COMPASS]
        self._rates = [node(f"velocities/{axis}-rad_sec").get_double_value for axis in "pqr"]
        self._angles = [node(f"attitude/{angle}-rad").get_double_value for angle in ("phi", "theta", "psi")]
        distances = ("from-start-neu-n", "from-start-neu-e", "h-sl")
        self._moved = [node(f"position/{name}-ft").get_double_value for name in distances]
        self.throttle_sign = -1 if "throttle" in airframe.reversed else 1
        self.hover_throttle = throttle_stick(self._find_hover_power(), self.throttle_sign)

    def spawn(self, motion: Motion, cold: bool = False) -> None:
        sticks, fdm = spawn_sticks(self, cold), self._fdm
        self._hang(sticks)
        fdm["forces/hold-down"] = 0
        # A second start keeps the motor's speed.
        rotation = frames.rotation_matrix(np.array([motion.quaternion]))
        if rotation[0, 2, 0] < -0.999999:  # straight up has no Euler angles
            angles = [math.atan2(rotation[0, 1, 2], rotation[0, 0, 2]), math.radians(89.99), 0.0]
        else:
            angles = [angle.item() for angle in frames.euler_angles(rotation)]
        self._start(angles, motion.velocity @ rotation[0], motion.rates)
        self._origin = motion.position
        self._owed_s = 0.0
        delay_steps = round(self._airframe.radio_delay_s / STEP_S)
        self._radio: deque[Sequence[float]] = deque([sticks] * delay_steps)

    def stand(self, sticks: Sequence[float], dt: float) -> float:
        self._fdm["forces/hold-down"] = 1
        self.advance(sticks, (0.0, 0.0, 0.0), dt)
        self._fdm["forces/hold-down"] = 0
        return self._lift()

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None:
        self._owed_s += dt
        applied = None
        while self._owed_s > STEP_S / 2:
            self._owed_s -= STEP_S
            self._radio.append(sticks)
            if (arrived := self._radio.popleft()) is not applied:
                self._apply(applied := arrived, wind)
            self._fdm.run()

    def motion(self) -> Motion:
        north, east, up = [read() / FEET for read in self._moved]
        (cr, sr), (cp, sp), (cy, sy) = [(math.cos(read() / 2), math.sin(read() / 2)) for read in self._angles]
        quaternion = (
            cr * cp * cy + sr * sp * sy,
            sr * cp * cy - cr * sp * sy,
            cr * sp * cy + sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
        )
        position = self._origin[0] + north, self._origin[1] + east, self._origin[2] + GROUND_M - up
        velocity = [read() / FEET for read in self._velocity]
        return Motion(position, velocity, quaternion, [read() for read in self._rates])

    def _apply(self, sticks: Sequence[float], wind: Sequence[float]) -> None:
        aileron, elevator, throttle, rudder = sticks
        power = max(throttle_stick(throttle, self.throttle_sign), IDLE)
        values = (aileron, elevator, power, rudder, *(speed * FEET for speed in wind))
        for write, value in zip(self._inputs, values, strict=True):
            write(value)

    def _start(self, angles: Sequence[float], in_body: Sequence[float], rates: Sequence[float]) -> None:
        """From yaw, pitch and roll, and the velocity in the body's axes."""
        fdm = self._fdm
        fdm["ic/h-sl-ft"] = GROUND_M * FEET
        fdm["ic/phi-rad"], fdm["ic/theta-rad"] = angles[2], angles[1]
        fdm["ic/psi-true-rad"] = angles[0] % math.tau
        for along, about, speed, rate in zip("uvw", "pqr", in_body, rates, strict=True):
            fdm[f"ic/{along}-fps"], fdm[f"ic/{about}-rad_sec"] = speed * FEET, rate
        fdm.run_ic()

    def _hang(self, sticks: Sequence[float]) -> None:
        """Spin the motor up with the aircraft held: from rest, its torque spike would give NaN."""
        fdm = self._fdm
        self._start((0.0, math.radians(89.99), 0.0), STILL, STILL)
        fdm["forces/hold-down"] = 1
        self._apply(sticks, (0.0, 0.0, 0.0))
        for _ in range(round(SPIN_UP_S / STEP_S)):
            fdm.run()

    def _lift(self) -> float:
        fdm = self._fdm
        return (fdm["forces/fbx-prop-lbs"] + fdm["forces/fbx-aero-lbs"]) / fdm["inertia/weight-lbs"]

    def _find_hover_power(self) -> float:
        low, high = 0.0, 1.0
        for _ in range(12):
            middle = (low + high) / 2
            self._hang((0.0, 0.0, throttle_stick(middle, self.throttle_sign), 0.0))
            low, high = (middle, high) if self._lift() < 1 else (low, middle)
        if high == 1.0:
            raise HoverPilotError(
                f"simulator.airframe: {self._airframe.name} has too little thrust to hover."
            )
        return (low + high) / 2
