"""Record flights of an unknown aircraft, for `identify`.

  hoverpilot collect simulator=realflight out=flights
  hoverpilot collect simulator=emulator simulator.physics=jsbsim seconds=60

The pilot finds each control's sign and trim by itself, then hovers while it stirs all four.
seconds= counts time in the air. An early crash or two is normal, and those flights count too.
"""

from pathlib import Path

from hoverpilot import cli, factory, schema, terminal
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.pilots.explorer import Explorer
from hoverpilot.pilots.flying import fly_for
from hoverpilot.study import runs

Config = schema.Collect
WRITES = (runs.FLIGHTS,)


def run(settings: Config, out: Path) -> None:
    terminal.announce(
        settings.simulator,
        settings.seconds,
        1 + settings.seconds / (settings.env.episode_s or settings.seconds),
    )
    pilot = Explorer(settings.pid, settings.env.readiness.hold, settings.seed)
    crashes = 0
    with (
        factory.open_env(settings.simulator, settings.task, settings.seed) as hover,
        RecordFlights(hover, out / runs.FLIGHTS) as env,
        terminal.progress("collect", settings.seconds) as update,
    ):
        for flown_s, info in fly_for(env, pilot, settings.seconds):
            crashes += info["episode_lifecycle"]["phase"] == "terminated"
            update(flown_s, f"{crashes} crashes")
    print(f"Recorded {settings.seconds:g} s in the air, with {crashes} crashes, in {out / runs.FLIGHTS}.")


def next_command(settings: Config, out: Path) -> list[str]:
    return ["identify", f"flights={out}"]


if __name__ == "__main__":
    cli.main("collect")
