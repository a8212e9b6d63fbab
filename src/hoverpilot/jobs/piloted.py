"""The part of a plan that `evaluate` and `fly` share: who flies, and whether they can fly the routine."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from hoverpilot import view
from hoverpilot.common import run_folder
from hoverpilot.errors import ConfigError
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.custom import CustomPilot
from hoverpilot.pilots.human import Human
from hoverpilot.pilots.pid import PARAMETERS_USED, Gains, PidPilot
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans.base import Flying, Unused, in_real_time
from hoverpilot.task import RewardConfig
from hoverpilot.task.routine import Routine
from hoverpilot.tracking import policies
from hoverpilot.view.live import LiveView

log = logging.getLogger(__name__)
HOW_TO_ROLL = (
    "`hoverpilot train routine=random` trains one that can; for a fitted aircraft, add its aircraft_file=."
)


@dataclass(frozen=True, kw_only=True)
class Piloted(Flying):
    policy: str
    pid: Gains

    @property
    def policy_folder(self) -> Path | None:
        return policies.folder(self.policy)

    @property
    def can_roll(self) -> bool:
        return self.policy_folder is None or self.env.observation.sees_spin

    def with_its_files(self) -> Self:
        folder = self.policy_folder
        return replace(self, policy_sha256=run_folder.fingerprint(folder) if folder else None)

    def is_pilot(self, name: str) -> bool:
        """Whether the built-in pilot `name` flies. A policy folder of the same name takes precedence."""
        return self.policy == name and self.policy_folder is None

    @property
    def is_a_person(self) -> bool:
        return self.is_pilot(policies.HUMAN) or self.is_pilot(policies.COACH)

    @property
    def needs_a_radio(self) -> bool:
        """Whether a person is to fly the emulator with no scripted transmitter, and so needs live sticks."""
        return self.is_a_person and self.simulator.name == "emulator" and not self.simulator.transmitter

    def require_that_it_can_wait(self) -> None:
        if self.needs_a_radio and self.is_pilot(policies.HUMAN) and in_real_time(self.simulator):
            raise ConfigError(
                "With no coach, the flight must be able to wait for you. Leave out simulator.clock."
            )

    @contextlib.contextmanager
    def open_view(self, reward: RewardConfig, port: int) -> Iterator[LiveView]:
        """Opens the live view. It paces the flight, unless the simulator runs in real time."""
        speed = self.simulator.physics_speed if self.simulator.name == "emulator" else 1
        step_s = 0.0 if in_real_time(self.simulator) else 1 / (self.env.rate_hz * speed)
        by_hand = self.aircraft.parameters.trim if self.needs_a_radio else None
        view.require_viser()
        with LiveView(reward, port, self.can_roll, by_hand, step_s) as live:
            view.announce(str(live.url))
            yield live

    def make_pilot(self) -> Pilot:
        if folder := self.policy_folder:
            return Policy.load(folder)
        if self.policy == policies.PID:
            return PidPilot(self.aircraft.parameters, self.pid)
        return Human() if self.policy == policies.HUMAN else CustomPilot(self.policy)

    def flown_routine(self) -> Routine:
        """The routine as it is flown. If the policy cannot roll, a transmitter's aileron does nothing."""
        routine = self.env.routine
        if routine.transmitter and not self.can_roll:
            return replace(routine, transmitter=replace(routine.transmitter, spin_deg_s=0))
        return routine

    def parameters_told(self) -> tuple[str, ...]:
        return PARAMETERS_USED if self.is_pilot(policies.PID) else super().parameters_told()

    def unused(self) -> Unused:
        unused = super().unused()
        if not self.is_pilot(policies.PID):
            unused["pid"] = "only policy=pid has gains"
        if self.policy_folder is None:
            unused["env.observation"] = f"policy={self.policy} reads the state itself"
        return unused

    def check(self) -> None:
        routine, human = self.env.routine, self.is_a_person
        if folder := self.policy_folder:
            policies.require_trained_in(folder, self.env)
        if (human or routine.transmitter) and self.simulator.name == "twin":
            raise ConfigError("The twin has no transmitter. Use simulator=realflight or emulator.")
        if human and routine.transmitter:
            raise ConfigError(
                f"The sticks can fly the aircraft (policy={self.policy}) or steer the target, not both."
            )
        if self.flown_routine() != routine:
            log.warning("This policy cannot roll, so the aileron does nothing. %s", HOW_TO_ROLL)
        self.require_flyable(self.flown_routine())

    def require_flyable(self, routine: Routine) -> None:
        if routine.rolls and not self.can_roll:
            raise ConfigError(f"{routine.name} rolls, and this policy is not trained to. {HOW_TO_ROLL}")
        self.require_above_the_floor(routine)
