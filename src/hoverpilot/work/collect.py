"""Records the generalist's flights of an unknown aircraft."""

from hoverpilot import factory
from hoverpilot.common import run_folder
from hoverpilot.config.plans import Collect
from hoverpilot.envs.base import Info
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import HoverPilotError
from hoverpilot.pilots.flying import fly_for
from hoverpilot.pilots.stirrer import Stirrer
from hoverpilot.work import Progress, quietly

BRIEF_S, MAX_BRIEF_FLIGHTS = 1.0, 12  # too short to learn from, and so many of them in a row


def collect(plan: Collect, progress: Progress = quietly) -> int:
    """Returns the number of crashes."""
    pilot, folder = Stirrer(plan.seed), plan.out / run_folder.FLIGHTS
    crashes, brief, began_s = 0, 0, 0.0
    with (
        factory.open_env(plan.simulator, plan.task, plan.seed) as hover,
        RecordFlights(hover, folder) as env,
        progress("collect", plan.seconds) as update,
    ):
        for flown_s, info in fly_for(env, pilot, plan.seconds):
            if reason := info.get("termination_reason"):
                # The trainer has no ceiling: that edge is ours alone.
                crashes += (
                    info["episode_lifecycle"]["phase"] == "terminated" and reason != "altitude_too_high"
                )
                brief = brief + 1 if flown_s - began_s < BRIEF_S and reason != "time_limit" else 0
                began_s = flown_s
                if brief == MAX_BRIEF_FLIGHTS:
                    raise HoverPilotError(f"{_why_so_brief(info)} The flights are in {folder}.")
            update(flown_s, f"{crashes} crashes")
    plan.save()
    return crashes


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
