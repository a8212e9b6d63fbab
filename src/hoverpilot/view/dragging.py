"""Eases an env's target towards the view's handle, and back to the routine."""

import numpy as np

from hoverpilot.envs.base import HoverEnv
from hoverpilot.flight.state import ACCELERATION, VELOCITY
from hoverpilot.task.steering import Follower
from hoverpilot.task.trajectory import UP_TO_DOWN
from hoverpilot.view.messages import UserTarget, target_of

DRAG_M_S = 0.8
HOME_M = 0.05


class DraggedTarget:
    """For one flight."""

    def __init__(self, hover: HoverEnv) -> None:
        self._hover = hover
        self._home = target_of(hover.current)
        self._follower = Follower(self._home, hover.task.env.boundary)
        self.is_held = False  # by the user, or on its way back

    def follow(self, user_target: UserTarget | None) -> None:
        """With None, the target goes home, where the routine begins again."""
        step = self._hover.current
        if user_target and not self.is_held:
            self._follower.take_over(target_of(step), step.target_velocity[0])
            self.is_held = True
        if not self.is_held:
            return
        wanted = user_target or UserTarget(self._home, 0.0)
        place, motion = self._follower.toward(wanted.goal, DRAG_M_S, 0.0, step.dt)
        velocity, acceleration = motion[VELOCITY] * UP_TO_DOWN, motion[ACCELERATION] * UP_TO_DOWN
        spin = wanted.spin_deg_s
        self._hover.set_target(place, velocity=velocity, acceleration=acceleration, spin_deg_s=spin)
        if not user_target and np.linalg.norm(place - self._home) < HOME_M:
            self._hover.target_source.restart_routine()
            self.is_held = False
