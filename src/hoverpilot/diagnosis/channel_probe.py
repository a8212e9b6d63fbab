"""Finds which of channels 5 to 12 move the aircraft, by pulsing them while it flies."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from hoverpilot.flight import CONTROLS, GRAVITY, Batch
from hoverpilot.flight.state import SURFACES, THROTTLE
from hoverpilot.link import Channels, channels
from hoverpilot.physics.fit.first_guess import SMOOTHING_S, SPOOL_UP_S, STICK_LAG_S
from hoverpilot.task import Step
from hoverpilot.task.controls import to_unit

PULSE, HOLD_S = 0.1, 0.12  # PULSE is a share of a channel's whole travel
LEAST_SHARE = 0.3  # a channel counts if it has more than this share of a stick's effect
SIGMAS = 4.0


class ChannelProbe:
    def __init__(self, channels_set: Channels, seed: int = 0) -> None:
        self._set, self._rng = channels_set, np.random.default_rng(seed)
        self._is_constant = [not isinstance(getattr(channels_set, name), str) for name in channels.NAMES]
        self._rows: list[Batch] = []
        self.begin_flight()

    def begin_flight(self) -> None:
        self._flown_s, self._next_s = 0.0, SPOOL_UP_S
        self._pulses = np.zeros(len(channels.NAMES))

    def see(self, step: Step) -> Channels:
        """Notes what the last pulses did, and returns the channels for the next step."""
        state, self._dt = step.state, step.dt
        if self._flown_s > SPOOL_UP_S:
            rates, accelerations = state.rates[0], np.zeros(4)
            # What else moves it: damping, the air, and the coupling between the axes of a spinning body.
            motion = [*rates, *state.to_body(state.velocity)[0], *(rates * np.roll(rates, 1))]
            accelerations[SURFACES] = step.change_of("rates")[0]
            accelerations[THROTTLE] = state.to_body(step.change_of("velocity") - (0, 0, GRAVITY))[0, 0]
            self._rows.append(np.concatenate([to_unit(step.action)[0], self._pulses, accelerations, motion]))
        self._flown_s += step.dt
        if self._flown_s >= self._next_s:
            self._next_s = self._flown_s + HOLD_S
            self._pulses = 2 * PULSE * self._rng.choice([-1, 1], len(self._pulses)) * self._is_constant
        pulsed = {
            name: float(np.clip(getattr(self._set, name) + pulse / 2, 0, 1))
            for name, pulse in zip(channels.NAMES, self._pulses, strict=True)
            if pulse
        }
        return replace(self._set, **pulsed)

    def acting(self) -> dict[str, str]:
        """Maps each channel that moves the aircraft to the control it should copy, such as `-aileron`."""
        if len(self._rows) < 100:
            return {}
        sticks, pulses, accelerations, motion = np.split(np.array(self._rows), [4, 12, 16], axis=1)
        for _ in range(2):  # the radio, and then the servo
            sticks, pulses = self._lagged(sticks, STICK_LAG_S / 2), self._lagged(pulses, STICK_LAG_S / 2)
        found = {}
        for axis, control in enumerate(CONTROLS):
            # The throttle is among the causes, as the propeller's torque rolls the aircraft.
            causes = [sticks[:, axis], *pulses.T, *motion.T, sticks[:, THROTTLE] * (axis != THROTTLE)]
            inputs = self._lagged(np.column_stack([*causes, np.ones(len(sticks))]), SMOOTHING_S)
            gains, doubts = self._regress(inputs, self._lagged(accelerations[:, axis], SMOOTHING_S))
            for name, gain, doubt in zip(channels.NAMES, gains[1:], doubts[1:], strict=False):
                if abs(gain) > max(LEAST_SHARE * abs(gains[0]), SIGMAS * doubt):
                    found[name] = control if gain * gains[0] > 0 else f"-{control}"
        return found

    def _lagged(self, values: Batch, lag_s: float) -> Batch:
        keep = np.exp(-self._dt / lag_s)
        return lfilter([1 - keep], [1, -keep], values, axis=0)

    def _regress(self, inputs: Batch, output: Batch) -> tuple[Batch, Batch]:
        """Returns least-squares gains and their standard errors, widened as smoothed rows are correlated."""
        inverse = np.linalg.pinv(inputs.T @ inputs)
        gains = inverse @ inputs.T @ output
        variance = np.var(output - inputs @ gains) * 2 * SMOOTHING_S / self._dt
        return gains, np.sqrt(np.abs(np.diag(inverse)) * variance) + 1e-9
