"""The generalist's first flight of each JSBSim airframe, and its second, on five exams.

python benchmarks/first_flights.py [POLICY]
"""

import sys

import numpy as np
from common import publish, table
from joblib import Parallel, delayed
from trainers import Trainers
from transfer import KNOWN, UNSEEN

from hoverpilot.flight import Batch
from hoverpilot.pilots.policy import GENERALIST, Policy

EXAMS, FLIGHTS = ("calm", "square", "gusts", "latency", "torque_roll"), 10


def measure(airframe: str, policy: str) -> Batch:
    """For each exam, the successes of the first flights and of the second."""
    passed = []
    for exam in EXAMS:
        trainers, pilot = Trainers(airframe, FLIGHTS), Policy.load(policy)
        passed.append([sum(one.succeeded for one in trainers.take(exam, pilot)) for _ in range(2)])
    return np.array(passed)


def main() -> None:
    airframes, policy = (*KNOWN, *UNSEEN), [*sys.argv[1:], GENERALIST][0]
    found = Parallel(-1, batch_size=1)(delayed(measure)(name, policy) for name in airframes)
    rows = [
        *zip(airframes, found, strict=True),
        (f"All, of {FLIGHTS * len(airframes)}", np.sum(found, axis=0)),
    ]
    text = table(
        ["Airframe", *EXAMS],
        [[name, *(f"{first} / {second}" for first, second in row)] for name, row in rows],
    )
    print(text) if sys.argv[1:] else publish("first_flights", text)


if __name__ == "__main__":
    main()
