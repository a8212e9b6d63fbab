"""Write a policy as ONNX.

  hoverpilot export policy=DIR                 writes DIR/policy.onnx
  hoverpilot export policy=generalist out=mine

`observation` goes in and `sticks` come out. A policy with memory adds `memory` and `next_memory`.
The features that make the observation are in the model's metadata. It needs the `onnx` extra.
"""

from hoverpilot import cli
from hoverpilot.common import run_folder
from hoverpilot.jobs import export


def run(plan: export.Export) -> None:
    export.run(plan)
    print(f"Wrote {plan.out / run_folder.ONNX}.")


COMMAND = cli.Command(export.Export, run)


if __name__ == "__main__":
    cli.main("export")
