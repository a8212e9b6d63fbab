"""Says how many steps some runs will train for, in which regime, and about how long that takes."""

import math
from collections import Counter
from collections.abc import Sequence

from hoverpilot.plans.base import in_real_time
from hoverpilot.plans.training import TrainingPlan

RESET_S = 6.0  # in real time: a closed throttle, a wreck, and the trainer's own delay
FIRST_CRASHES = 50  # of a learner that starts from nothing
START_S = 3.0  # the audit, and MLflow
TWIN_CALL_S, TWIN_STEP_S, EMULATOR_STEP_S = 2e-4, 7e-7, 2e-3
UPDATE_S, SAMPLE_S = 2.5e-3, 1.5e-6  # of one network, and for each sample in its batch
MOST_LINES = 6


def of_runs(plans: Sequence[TrainingPlan], at_once: int = 1, study_air_s: float = 0) -> str:
    """A line for each number of steps, and then the time to expect.

    `study_air_s` is the time in the air of a whole study, if that has other jobs than these runs.
    """
    budgets = Counter(_budget(plan) for plan in plans)
    air = in_the_air(study_air_s or sum(map(air_s, plans)))
    if len(plans) == 1:
        return f"Training {next(iter(budgets))}. Expect about {duration(seconds(plans[0]))}.{air}"
    lines = [f"{count} × {budget}" for budget, count in budgets.most_common(MOST_LINES)]
    total_s = sum(map(seconds, plans)) / max(min(at_once, len(plans)), 1)
    return "\n".join([*lines, f"Expect about {duration(total_s)}.{air}"])


def in_the_air(seconds: float) -> str:
    """A sentence to append, which is empty if nothing flies over the Link."""
    return f" It will be in the air for {seconds / 60:.1f} minutes." if seconds else ""


def air_s(plan: TrainingPlan) -> float:
    """The seconds that a run flies over the Link, in training and in its exams."""
    if plan.simulator.name == "twin":
        return 0.0
    along_the_way = plan.schedule.exams + (plan.schedule.keep == "best" and bool(plan.init))
    episodes = plan.episodes + along_the_way * plan.schedule.exam_episodes
    return plan.steps / plan.env.rate_hz + episodes * plan.exam.duration_s


def _budget(plan: TrainingPlan) -> str:
    start = f" from {plan.init}" if plan.init else ""
    if plan.flights:
        start += f" on the flights in {plan.flights}, and then"
    settings = f"regime={plan.regime}" if plan.regime else "as saved"
    return f"{plan.algo.name}{start} for {plan.steps:,} steps ({settings})"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{5 * math.ceil(seconds / 5)} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} hours"


def seconds(plan: TrainingPlan) -> float:
    rate_hz = plan.env.rate_hz
    if in_real_time(plan.simulator):
        flown_s = air_s(plan)
        crashes = 0 if plan.init or plan.flights else FIRST_CRASHES
        flying_s = flown_s + RESET_S * (flown_s / (plan.env.episode_s or flown_s or 1) + crashes)
    elif plan.simulator.name == "emulator":
        flying_s = air_s(plan) * rate_hz * EMULATOR_STEP_S
    else:
        exam_steps = plan.episodes * sum(exam.duration_s for exam in plan.exams) * rate_hz
        exam_calls = (plan.schedule.exams + 1) * plan.exam.duration_s * rate_hz
        calls = plan.steps / plan.algo.envs + 3 * exam_calls
        flying_s = calls * TWIN_CALL_S + (plan.steps + exam_steps) * TWIN_STEP_S
    return START_S + flying_s + _learning_s(plan)


def _learning_s(plan: TrainingPlan) -> float:
    params, decisions = plan.algo.params, plan.steps / plan.algo.action_repeat
    batch = params.get("batch_size", 256)
    if "buffer_size" not in params:  # it learns on-policy
        updates = decisions * params.get("n_epochs", 1) / batch
    elif (each := params.get("gradient_steps", 1)) < 0:
        on_the_ground = plan.algo.ground_updates * (bool(plan.flights) + bool(plan.steps))
        updates = 4 * (decisions + on_the_ground)  # of its several networks, and of its predicted flights
    else:
        updates = 3 * decisions * each / plan.algo.envs
    if student := plan.student:  # whose updates run through whole rollouts
        updates += 20 * student.rounds * student.updates
    return updates * (UPDATE_S + batch * SAMPLE_S)
