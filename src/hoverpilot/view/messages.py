"""What the control loop and the live view send each other."""

from dataclasses import dataclass

from hoverpilot.flight import Batch
from hoverpilot.task import Step

YOU_HAVE_IT = "You have it"


@dataclass(frozen=True)
class UserTarget:
    """What the user has set."""

    goal: Batch  # north and east of the boundary's centre, and height
    spin_deg_s: float


@dataclass(frozen=True)
class Frame:
    flight: int  # its number
    step: Step
    flown_s: float
    last_ending: str | None = None
    is_held: bool = False  # the routine does not have the target
    can_steer: bool = True  # not in open air, nor under the coach
    warning: str = ""  # who is flying, if a person may be
    coachs_sticks: Batch | None = None  # what the coach would do
    has_routine: bool = False

    @property
    def caption(self) -> str:
        last = f". The last ended by {self.last_ending}." if self.last_ending else ""
        return f"Flight {self.flight}, {self.flown_s:.1f} s{last}"


def target_of(step: Step) -> Batch:
    """North and east of the boundary's centre, and height."""
    return step.target[0] - (*step.centre[0], 0)
