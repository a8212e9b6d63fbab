"""The aircraft in the scene: boxes in body axes, of which four are hinged."""

import numpy as np
import viser

from hoverpilot.flight import Batch, frames
from hoverpilot.flight.state import AILERON, ELEVATOR, RUDDER, THROTTLE

THROW_RAD = np.radians(40)
_WHITE, _RED, _BLUE, _INK = (235, 238, 242), (213, 94, 0), (0, 114, 178), (50, 60, 75)
_FIXED = {  # centre, size and colour
    "fuselage": ((-0.1, 0, 0), (1.0, 0.06, 0.11), _INK),
    "canopy": ((0.02, 0, -0.075), (0.24, 0.05, 0.05), (86, 180, 233)),
    "wing": ((0.08, 0, 0), (0.2, 1.1, 0.018), _WHITE),
    "tailplane": ((-0.55, 0, 0), (0.1, 0.46, 0.012), _WHITE),
    "fin": ((-0.55, 0, -0.11), (0.1, 0.012, 0.2), _WHITE),
}
_HINGED = {  # hinge, size, colour, control, and the axis that a positive stick turns it about
    "right aileron": ((-0.02, 0.3, 0), (0.11, 0.5, 0.012), _RED, AILERON, (0, -1, 0)),
    "left aileron": ((-0.02, -0.3, 0), (0.11, 0.5, 0.012), _BLUE, AILERON, (0, 1, 0)),
    "elevator": ((-0.6, 0, 0), (0.11, 0.46, 0.01), _RED, ELEVATOR, (0, 1, 0)),
    "rudder": ((-0.6, 0, -0.08), (0.13, 0.01, 0.27), _BLUE, RUDDER, (0, 0, -1)),
}


class Airplane:
    def __init__(self, scene: viser.SceneApi, path: str) -> None:
        self.body = scene.add_frame(path, show_axes=False)
        for name, (centre, size, colour) in _FIXED.items():
            scene.add_box(f"{path}/{name}", colour, size, position=centre)
        self.hinges = {}
        for name, (hinge, size, colour, _, _) in _HINGED.items():
            self.hinges[name] = scene.add_frame(f"{path}/{name}", show_axes=False, position=hinge)
            scene.add_box(f"{path}/{name}/surface", colour, size, position=(-size[0] / 2, 0, 0))
        blade = 0.008, 0.36, 0.025
        self._propeller = scene.add_box(f"{path}/propeller", _INK, blade, position=(0.42, 0, 0))
        self._turned = 0.0

    def show(self, position: Batch, quaternion: Batch, sticks: Batch) -> None:
        self.body.position, self.body.wxyz = position, quaternion
        for name, (*_, control, axis) in _HINGED.items():
            self.hinges[name].wxyz = _turn(axis, sticks[control] * THROW_RAD)
        self._turned += 1.9 * sticks[THROTTLE]
        self._propeller.wxyz = _turn((1, 0, 0), self._turned)


def _turn(axis: tuple[int, int, int], angle: float) -> Batch:
    return frames.from_rotation_vector(np.array([axis]) * angle)[0]
