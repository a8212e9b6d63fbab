"""The part of resolving a plan that a routine bears on: the observation, the exams, and who can fly it."""

import logging
from dataclasses import replace
from typing import Any

from hoverpilot.common.validation import parse, plain
from hoverpilot.config import plans, policies
from hoverpilot.envs.settings import SPAWN_HEIGHT_M
from hoverpilot.errors import ConfigError
from hoverpilot.study.records import Tree
from hoverpilot.task.routine import Leg, Routine

log = logging.getLogger(__name__)
SETTLE_S = 4.0  # of an exam, before a routine is marked


def take(tree: Tree) -> Routine:
    """Moves the `routine` group into the env, and shows it to a policy that is to be trained."""
    asked, training = tree.pop("routine", None) or {}, tree.get("with_a_routine")
    file = f"routine/{asked.get('name')}.yaml" if isinstance(asked, dict) else "routine"
    legs = asked.get("legs") if isinstance(asked, dict) else None
    for number, leg in enumerate(legs if isinstance(legs, list) else (), start=1):
        parse(Leg, leg, f"{file}, leg {number}")
    routine = parse(Routine, asked, file)
    if routine.holds and routine.name != "hold":
        raise ConfigError(f"{file} has no legs. conf/routine/square.yaml is an example.")
    if not isinstance(tree.get("env"), dict):
        return routine
    tree["env"]["routine"] = plain(routine)
    if training and not routine.holds:
        own = tree["env"]["observation"]["features"]
        needed = [*training["features"], *(training["roll_features"] if routine.rolls else ())]
        if not tree.get("init"):  # which brings its own
            own += [one for one in needed if all(one["function"] != other.get("function") for other in own)]
    return routine


def suits(exam: Tree, routine: Routine) -> bool:
    """Whether a policy that was trained on `routine` has this exam on its scorecard."""
    own = parse(Routine, exam.get("routine") or {}, "scorecard")
    return own.holds or (routine.rolls if own.rolls else not routine.holds)


def checked(plan: Any) -> Any:
    """Refuses what cannot be flown. `evaluate routine=` examines on that routine."""
    if not isinstance(plan, plans.Train | plans.Evaluate | plans.Fly):
        return plan
    routine, pilot = plan.env.routine, getattr(plan, "policy", None)
    if (pilot == plans.HUMAN or routine.transmitter) and (plan.simulator.name == "twin" or pilot is None):
        raise ConfigError("A transmitter needs `fly` or `evaluate`, with simulator=realflight or emulator.")
    if pilot == plans.HUMAN and routine.transmitter:
        raise ConfigError("The sticks can fly the aircraft (policy=human) or steer the target, but not both.")
    can_roll = bool(pilot and not policies.folder(pilot)) or plan.env.observation.sees_spin
    if routine.transmitter and routine.rolls and not can_roll:
        log.warning("This policy cannot roll, so the aileron does nothing. %s", _how_to_train(plan))
        routine = replace(routine, transmitter=replace(routine.transmitter, spin_deg_s=0))
        plan = replace(plan, env=replace(plan.env, routine=routine))
    if isinstance(plan, plans.Evaluate) and not routine.holds:
        if plan.exam.routine:
            raise ConfigError(f"exam={plan.exam.name} has a routine of its own. Leave out routine=.")
        duration_s = max(plan.exam.duration_s, routine.duration_s)
        marked = {"duration_s": duration_s, "window_s": max(duration_s - SETTLE_S, duration_s / 2)}
        own = {"name": f"{plan.exam.name}-{routine.name}", "routine": plain(routine), "spin_settle_s": 2}
        plan = replace(plan, exam=parse(type(plan.exam), plain(plan.exam) | marked | own))
    for flown in filter(None, (routine, getattr(plan, "exam", None) and plan.exam.routine)):
        if flown.rolls and not can_roll:
            raise ConfigError(f"{flown.name} rolls, and this policy is not trained to. {_how_to_train(plan)}")
        _mind_the_floor(plan, flown)
    return plan


def _how_to_train(plan: plans.Flying) -> str:
    fitted = " For a fitted aircraft, add its aircraft_file=, or use `autotune routine=random`."
    return "`hoverpilot train routine=random` trains one that is." + (
        fitted if plan.aircraft.uncertainty else ""
    )


def _mind_the_floor(plan: Any, routine: Routine) -> None:
    """The trainer's may be far above the boundary's."""
    simulator, room_m = plan.simulator, plan.env.conditions.cold_room_m
    emulated = simulator.name == "emulator" and simulator.quirks.floor != "low"
    if emulated or simulator.name == "realflight":
        floor_m = SPAWN_HEIGHT_M - (simulator.quirks.floor_clearance_m if emulated else room_m)
        try:
            routine.require_within(plan.env.boundary, plan.env.home, floor_m)
        except ValueError as error:
            advice = "" if emulated else " If your trainer has more, set env.conditions.cold_room_m."
            raise ConfigError(f"{error}.{advice}") from None
