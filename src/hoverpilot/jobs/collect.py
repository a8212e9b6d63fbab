"""The job of `collect`: the generalist flies an unknown aircraft, with pulses on its sticks."""

from dataclasses import dataclass, replace

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Positive
from hoverpilot.envs.base import Info
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.envs.settings import Task
from hoverpilot.errors import HoverPilotError
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs import simulators
from hoverpilot.pilots.excitation import ExcitationPilot
from hoverpilot.pilots.flying import fly_for
from hoverpilot.plans.base import Flying, Unused
from hoverpilot.reports import terminal

BRIEF_S, MAX_BRIEF_FLIGHTS = 1.0, 12  # too short to learn from, and so many of them in a row


@dataclass(frozen=True, kw_only=True)
class Collect(Flying):
    WRITES = (run_folder.FLIGHTS,)
    seconds: Positive

    @property
    def task(self) -> Task:
        """The task, with one aircraft.

        A fit needs flights of only one, so the seed picks it from a family.
        """
        return replace(super().task, aircraft=self.aircraft.member(self.seed))

    def unused(self) -> Unused:
        return super().unused() | {"env.observation": "the generalist flies, with its own observation"}


def run(plan: Collect) -> None:
    """Flies until the folder holds `seconds` of flight, counting any that it has from before a stop."""
    folder = plan.out / run_folder.FLIGHTS
    kept = load_flights(folder) if any(folder.glob("*.parquet")) else []
    crashes = sum(_is_a_crash(flight.terminated, flight.termination_reason) for flight in kept)
    plan.save()
    if (seconds := plan.seconds - sum(flight.duration_s for flight in kept)) >= 0.1 or not kept:
        crashes += _fly(plan, seconds, plan.seed + len(kept))  # the same seed would fly the same flights
    write_json(plan.out / run_folder.METRICS, {"seconds": plan.seconds, "crashes": crashes})
    print(f"Recorded {plan.seconds:g} s in the air, with {crashes} crashes, in {folder}.")


def _fly(plan: Collect, seconds: float, seed: int) -> int:
    """Records flights, and returns the number of crashes."""
    terminal.announce(plan.simulator, seconds, 1 + seconds / (plan.env.episode_s or seconds))
    folder, crashes, brief, began_s = plan.out / run_folder.FLIGHTS, 0, 0, 0.0
    with (
        simulators.open_env(plan.simulator, plan.task, seed) as hover,
        RecordFlights(hover, folder) as env,
        terminal.progress("collect", seconds) as update,
    ):
        for flown_s, info in fly_for(env, ExcitationPilot(seed), seconds):
            if reason := info.get("termination_reason"):
                crashes += _is_a_crash(info["episode_lifecycle"]["phase"] == "terminated", reason)
                brief = brief + 1 if flown_s - began_s < BRIEF_S and reason != "time_limit" else 0
                began_s = flown_s
                if brief == MAX_BRIEF_FLIGHTS:
                    raise HoverPilotError(f"{_why_so_brief(info)} The flights are in {folder}.")
            update(flown_s, f"{crashes} crashes")
    return crashes


def _is_a_crash(failed: bool, reason: str | None) -> bool:
    return failed and reason != "altitude_too_high"  # the trainer has no ceiling


def _why_so_brief(ending: Info) -> str:
    reason = ending["termination_reason"]
    what = f"{MAX_BRIEF_FLIGHTS} flights in a row ended within {BRIEF_S:g} s, the last"
    if reason != "altitude_too_low":
        return f"{what} by `{reason}`. `hoverpilot doctor probe=true` checks the Link and the trainer."
    room_m = ending["target_hover"]["altitude_m"] - ending["state_summary"]["altitude_m"]
    return (
        f"{what} on the ground, {room_m:.2f} m under the spawn. Neither end of the throttle stops the fall "
        "in that room: the motor is too slow or too weak, or the throttle is not enabled."
    )
