"""Write a policy as ONNX.

  hoverpilot export policy=DIR                 writes DIR/policy.onnx
  hoverpilot export policy=generalist out=mine

`observation` goes in and `sticks` come out. A policy with memory adds `memory` and `next_memory`.
The features that make the observation are in the model's metadata. It needs the `onnx` extra.
"""

import sys

from hoverpilot import cli
from hoverpilot.config import plans


def run(plan: plans.Export) -> None:
    from hoverpilot.work.export import export

    print(f"Wrote {export(plan)}.")


COMMAND = cli.Command("export", __doc__, run, ())

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))
