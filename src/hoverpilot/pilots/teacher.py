"""The generalist's teacher: a network that is told its aircraft. Its sticks are offsets from the trim."""

import numpy as np

from hoverpilot.flight import Batch

Weights = dict[str, np.ndarray]
PREFIX = "teacher."  # in a generalist's weights
_FIRST_LAYERS = ("mlp_extractor.policy_net.0", "mlp_extractor.value_net.0")
_AXES = ("roll", "pitch", "yaw")
_TRIMS = ("aileron_trim", "elevator_trim", "rudder_trim")
_CENTRE_AND_SPREAD = {
    "thrust_exponent": (1.7, 0.3),
    "servo_rate": (10, 4),
    "expo": (0.3, 0.2),
    "spool_torque": (2, 1.7),
    "gyroscopic": (0.9, 0.8),
    "spin_drag": (0.2, 0.15),
    "roll_coupling": (0.7, 0.35),
    "side_drag": (0.7, 0.4),
    "belly_drag": (1.3, 0.6),
    "tail_lever_m": (0.11, 0.06),
    "side_bias": (0.3, 0.3),
    "belly_bias": (0, 0.3),
    "elevator_stall": (0, 2),
    "rudder_stall": (0, 2),
}
FACTS = 14 + len(_CENTRE_AND_SPREAD)


def directions(aircraft: np.ndarray) -> Batch:
    """(n, 4): -1 for each control that is reversed."""
    roll, pitch, yaw = (aircraft[f"{axis}_authority"] for axis in _AXES)
    return np.sign(np.stack([roll, pitch, aircraft["throttle_sign"], yaw], axis=1))


class TeacherInputs:
    """All that the teacher is told of each aircraft. Sticks here are -1..1, the throttle too."""

    def __init__(self, aircraft: np.ndarray) -> None:
        aileron, elevator, rudder = (aircraft[name] for name in _TRIMS)
        self.trim = np.stack([aileron, elevator, 2 * aircraft["hover_throttle"] - 1, rudder], axis=1)
        direction = directions(aircraft)
        authority = np.abs([aircraft[f"{axis}_authority"] for axis in _AXES])
        roll, pitch, yaw = np.minimum(np.sqrt(4 / authority), 1.2)
        power = (direction * self.trim)[:, 2] / 2 + 0.5
        self.travel = direction * np.stack([roll, pitch, power, yaw], axis=1)  # for an action of 1

        def log(name: str, middle: float) -> Batch:
            return np.log(np.maximum(aircraft[name], middle / 6) / middle)

        facts = [
            *np.log(authority / 13) * 1.3,
            *((direction * self.trim - (0.5, 0, 0.25, -0.1)) / (0.3, 0.12, 0.2, 0.15)).T,
            (aircraft["delay_s"] + aircraft["servo_lag_s"] - 0.08) / 0.03,
            1.5 * log("motor_lag_s", 0.07),
            log("roll_damping", 0.8),
            1.5 * log("pitch_damping", 3),
            1.5 * log("yaw_damping", 2.3),
            (aircraft["pitch_weathervane"] / authority[1] - 0.22) / 0.13,
            (aircraft["yaw_weathervane"] / authority[2] - 0.22) / 0.13,
            *((aircraft[name] - centre) / spread for name, (centre, spread) in _CENTRE_AND_SPREAD.items()),
        ]
        self.facts = np.stack(facts, axis=1).clip(-3, 3)

    def update(self, rows: np.ndarray, aircraft: np.ndarray) -> None:
        new = TeacherInputs(aircraft)
        self.trim[rows], self.travel[rows], self.facts[rows] = new.trim, new.travel, new.facts

    def inputs(self, observation: Batch, sticks: range) -> Batch:
        """The teacher's: the observation, with its columns of `sticks` as actions, and then the facts."""
        seen = np.concatenate([observation, self.facts], axis=1, dtype=np.float32)
        for first in sticks[::4]:
            seen[:, first : first + 4] = (seen[:, first : first + 4] - self.trim) / self.travel
        return seen

    def sticks(self, actions: Batch) -> Batch:
        return self.trim + self.travel * actions


def weights_in(generalist: Weights, observed: int) -> Weights:
    """The teacher's weights among a generalist's. It takes no notice of facts that it was never told."""
    weights = {name.removeprefix(PREFIX): one for name, one in generalist.items() if name.startswith(PREFIX)}
    for layer in _FIRST_LAYERS:
        first = weights[f"{layer}.weight"]
        weights[f"{layer}.weight"] = np.pad(first, ((0, 0), (0, observed + FACTS - first.shape[1])))
    return weights


def specialise(teacher: Weights, aircraft: np.ndarray, sticks: range) -> Weights:
    """The weights of an ordinary PPO policy that does just what the teacher would on one aircraft."""
    teacher_inputs, weights = TeacherInputs(aircraft), dict(teacher)
    trim, travel, facts = teacher_inputs.trim[0], teacher_inputs.travel[0], teacher_inputs.facts[0]
    for layer in _FIRST_LAYERS:
        seeing, told = np.split(teacher[f"{layer}.weight"].copy(), [-len(facts)], axis=1)
        seeing[:, sticks] /= np.resize(travel, len(sticks))
        offset = told @ facts - seeing[:, sticks] @ np.resize(trim, len(sticks))
        weights |= {f"{layer}.weight": seeing, f"{layer}.bias": teacher[f"{layer}.bias"] + offset}
    weights["action_net.weight"] = travel[:, None] * teacher["action_net.weight"]
    weights["action_net.bias"] = trim + travel * teacher["action_net.bias"]
    weights["log_std"] = teacher["log_std"] + np.log(np.abs(travel))
    return {name: values.astype(np.float32) for name, values in weights.items()}
