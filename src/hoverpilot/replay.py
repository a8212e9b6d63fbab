"""Play recorded flights in the browser, until Ctrl-C.

  hoverpilot replay flights=DIR                    or one flight's file
  hoverpilot replay flights=DIR reward=smooth     show what another design would have paid

It needs the view extra: pip install ".[view]" in the checkout.
"""

from hoverpilot import cli
from hoverpilot.jobs import replay

COMMAND = cli.Command(replay.Replay, replay.run)


if __name__ == "__main__":
    cli.main("replay")
