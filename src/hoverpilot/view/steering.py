"""The live view's handle, slider and button, by which the user takes the target and gives it back."""

from typing import Any

import numpy as np

from hoverpilot.task import Boundary
from hoverpilot.view.messages import Frame, UserTarget, target_of
from hoverpilot.view.scene import Scene

MOST_SPIN_DEG_S = 240
_SWAP = [1, 0, 2]  # between north, east and up, and the scene's own east, north and up
_BESIDE = np.array([0.0, 0.9, 0.0])  # the handle stands off the target, or it would hide the aircraft


class Steering:
    def __init__(self, scene: Scene, boundary: Boundary, can_roll: bool) -> None:
        self._boundary, self._can_roll = boundary, can_roll
        self._flight, self._touched, self._restarting = 0, False, False
        gui: Any = scene.server.gui
        self._handle = scene.server.scene.add_transform_controls("/handle", 0.45, disable_rotations=True)
        self._owner = gui.add_markdown("")
        why_not = "This policy cannot roll: train one with routine=random"
        hint = "Positive is to the right" if can_roll else why_not
        most = MOST_SPIN_DEG_S
        self._spin = gui.add_slider("Roll, °/s", -most, most, 10, 0, disabled=not can_roll, hint=hint)
        self._button = gui.add_button("Restart the routine")
        self._handle.on_update(self._touch)
        self._spin.on_update(self._touch)
        self._button.on_click(lambda _: self._restart())

    def update(self, frame: Frame) -> UserTarget | None:
        """What the user asks for now. Each flight begins with the routine."""
        if frame.flight != self._flight:
            self._flight = frame.flight
            self._let_go()
        for control in (self._handle, self._owner, self._spin, self._button):
            control.visible = frame.can_steer
        self._button.disabled = not (self._touched or frame.has_routine)
        self._restarting &= not frame.is_held
        if self._restarting:  # it takes the target for a moment, which then goes back to the routine's start
            return UserTarget(target_of(frame.step), 0.0)
        if not self._touched:
            back = "The target is on its way back to the routine."
            there = "The routine has the target. Drag the arrows to take it."
            self._owner.content = back if frame.is_held else there
            self._handle.position = (target_of(frame.step) + _BESIDE)[_SWAP]
            return None
        self._owner.content = "You have the target."
        dragged = self._handle.position[_SWAP] - _BESIDE
        if not np.allclose(goal := self._boundary.nearest_clear(dragged), dragged):
            self._handle.position = (goal + _BESIDE)[_SWAP]
        # The box beside the slider takes any number.
        self._spin.value = int(np.clip(np.nan_to_num(self._spin.value), -MOST_SPIN_DEG_S, MOST_SPIN_DEG_S))
        return UserTarget(goal, self._spin.value * self._can_roll)

    def _touch(self, event: Any) -> None:
        self._touched |= event.client is not None  # and not our own update

    def _restart(self) -> None:
        self._let_go()
        self._restarting = True

    def _let_go(self) -> None:
        self._touched, self._spin.value = False, 0
