"""Eases an env's target towards the view's handle, from wherever the routine had it."""

import numpy as np

from hoverpilot.envs.base import HoverEnv
from hoverpilot.flight.state import ACCELERATION, VELOCITY
from hoverpilot.task.steering import Follower
from hoverpilot.task.trajectory import UP_TO_DOWN
from hoverpilot.view.live import UserTarget

DRAG_M_S = 0.8


class DraggedTarget:
    def __init__(self, hover: HoverEnv) -> None:
        self._hover, self._begun = hover, False
        self._follower = Follower(self._place(), hover.task.env.boundary)

    def follow(self, user_target: UserTarget) -> None:
        step = self._hover.current
        if not self._begun:
            self._follower.take_over(self._place(), step.target_velocity[0])
            self._begun = True
        place, motion = self._follower.toward(user_target.goal, DRAG_M_S, 0.0, step.dt)
        velocity, acceleration = motion[VELOCITY] * UP_TO_DOWN, motion[ACCELERATION] * UP_TO_DOWN
        self._hover.set_target(
            place, velocity=velocity, acceleration=acceleration, spin_deg_s=user_target.spin_deg_s
        )

    def _place(self) -> np.ndarray:
        step = self._hover.current
        return step.target[0] - (*step.centre[0], 0)
