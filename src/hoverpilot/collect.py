"""Record flights of an unknown aircraft, for `identify`.

  hoverpilot collect simulator=realflight out=flights
  hoverpilot collect simulator=emulator simulator.physics=jsbsim seconds=60

The generalist flies it about, while pulses on all four sticks show their effect.
seconds= counts time in the air.
"""

from dataclasses import dataclass, replace

from hoverpilot import cli, factory
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Positive
from hoverpilot.envs.base import Info
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.envs.settings import Task
from hoverpilot.errors import HoverPilotError
from hoverpilot.pilots.excitation import ExcitationPilot
from hoverpilot.pilots.flying import fly_for
from hoverpilot.study.plans import Flying, Unused

BRIEF_S, MAX_BRIEF_FLIGHTS = 1.0, 12  # too short to learn from, and so many of them in a row


@dataclass(frozen=True, kw_only=True)
class Collect(Flying):
    WRITES = (run_folder.FLIGHTS,)
    seconds: Positive

    @property
    def task(self) -> Task:
        """A fit needs flights of one aircraft, so the seed chooses one of a family."""
        return replace(super().task, aircraft=self.aircraft.member(self.seed))

    def unused(self) -> Unused:
        return super().unused() | {"env.observation": "the generalist flies, with its own observation"}


def run(plan: Collect) -> None:
    terminal.announce(plan.simulator, plan.seconds, 1 + plan.seconds / (plan.env.episode_s or plan.seconds))
    pilot, folder = ExcitationPilot(plan.seed), plan.out / run_folder.FLIGHTS
    crashes, brief, began_s = 0, 0, 0.0
    plan.save()
    with (
        factory.open_env(plan.simulator, plan.task, plan.seed) as hover,
        RecordFlights(hover, folder) as env,
        terminal.progress("collect", plan.seconds) as update,
    ):
        for flown_s, info in fly_for(env, pilot, plan.seconds):
            if reason := info.get("termination_reason"):
                failed = info["episode_lifecycle"]["phase"] == "terminated"
                crashes += failed and reason != "altitude_too_high"  # the trainer has no ceiling
                brief = brief + 1 if flown_s - began_s < BRIEF_S and reason != "time_limit" else 0
                began_s = flown_s
                if brief == MAX_BRIEF_FLIGHTS:
                    raise HoverPilotError(f"{_why_so_brief(info)} The flights are in {folder}.")
            update(flown_s, f"{crashes} crashes")
    write_json(plan.out / run_folder.METRICS, {"seconds": plan.seconds, "crashes": crashes})
    print(f"Recorded {plan.seconds:g} s in the air, with {crashes} crashes, in {folder}.")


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


def next_command(plan: Collect) -> list[str]:
    return ["identify", f"flights={plan.out}"]


COMMAND = cli.Command(Collect, run, next_command)

if __name__ == "__main__":
    cli.main("collect")
