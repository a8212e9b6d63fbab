"""Record flights of an unknown aircraft, for `identify`.

  hoverpilot collect simulator=realflight out=flights
  hoverpilot collect simulator=emulator simulator.physics=jsbsim seconds=60

The pilot finds each control's sign and trim by itself, then hovers while it stirs all four.
seconds= counts time in the air. An early crash or two is normal, and those flights count too.
"""

from pathlib import Path

from hoverpilot import cli, factory, schema, terminal
from hoverpilot.envs.base import Info
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import HoverPilotError
from hoverpilot.pilots.explorer import Explorer
from hoverpilot.pilots.flying import fly_for
from hoverpilot.study import runs

Config = schema.Collect
WRITES = (runs.FLIGHTS,)
BRIEF_S, MAX_BRIEF_FLIGHTS = 1.0, 12  # too short to learn from, and so many of them in a row


def run(settings: Config, out: Path) -> None:
    terminal.announce(
        settings.simulator,
        settings.seconds,
        1 + settings.seconds / (settings.env.episode_s or settings.seconds),
    )
    pilot = Explorer(settings.pid, settings.env.readiness.hold, settings.seed)
    crashes, brief, began_s = 0, 0, 0.0
    with (
        factory.open_env(settings.simulator, settings.task, settings.seed) as hover,
        RecordFlights(hover, out / runs.FLIGHTS) as env,
        terminal.progress("collect", settings.seconds) as update,
    ):
        for flown_s, info in fly_for(env, pilot, settings.seconds):
            if reason := info.get("termination_reason"):
                # The trainer has no ceiling: that edge is ours alone.
                crashes += (
                    info["episode_lifecycle"]["phase"] == "terminated" and reason != "altitude_too_high"
                )
                brief, began_s = (
                    (brief + 1) * (flown_s - began_s < BRIEF_S and reason != "time_limit"),
                    flown_s,
                )
                if brief == MAX_BRIEF_FLIGHTS:
                    raise HoverPilotError(f"{_why_so_brief(info)} The flights are in {out / runs.FLIGHTS}.")
            update(flown_s, f"{crashes} crashes")
    print(f"Recorded {settings.seconds:g} s in the air, with {crashes} crashes, in {out / runs.FLIGHTS}.")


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


def next_command(settings: Config, out: Path) -> list[str]:
    return ["identify", f"flights={out}"]


if __name__ == "__main__":
    cli.main("collect")
