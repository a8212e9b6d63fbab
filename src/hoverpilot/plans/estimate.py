"""Says how many steps some runs will train for, in which regime, and about how long that takes."""

import math
from collections import Counter
from collections.abc import Sequence

from hoverpilot.plans.base import in_real_time
from hoverpilot.plans.training import TrainingPlan

RESET_S = 6.0  # in real time: a closed throttle, a wreck, and the trainer's own delay
FIRST_CRASHES = 50  # of a learner that starts from nothing
START_S = 3.0  # the audit, and MLflow
TWIN_CALL_S, TWIN_STEP_S, EMULATOR_STEP_S = 2e-4, 7e-7, 4e-3
UPDATE_S, SAMPLE_S = 2.5e-3, 1.5e-6  # of one network, and for each sample in its batch
MOST_LINES = 6


def of_runs(plans: Sequence[TrainingPlan], at_once: int = 1) -> str:
    """A line for each number of steps, and then the time to expect."""
    budgets = Counter(_budget(plan) for plan in plans)
    if len(plans) == 1:
        return f"Training {next(iter(budgets))}. Expect about {duration(seconds(plans[0]))}."
    lines = [f"{count} × {budget}" for budget, count in budgets.most_common(MOST_LINES)]
    total_s = sum(map(seconds, plans)) / max(min(at_once, len(plans)), 1)
    return "\n".join([*lines, f"Expect about {duration(total_s)}."])


def _budget(plan: TrainingPlan) -> str:
    start = f" from {plan.init}" if plan.init else ""
    settings = f"regime={plan.regime}" if plan.regime else "as saved"
    return f"{plan.algo.name}{start} for {plan.steps:,} steps ({settings})"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{5 * math.ceil(seconds / 5)} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} hours"


def seconds(plan: TrainingPlan) -> float:
    rate_hz = plan.env.rate_hz
    exam_steps = plan.episodes * sum(exam.duration_s for exam in plan.exams) * rate_hz
    if plan.simulator.name != "twin":
        along_the_way = plan.schedule.exams + (plan.schedule.keep == "best" and bool(plan.init))
        exam_steps += along_the_way * plan.schedule.exam_episodes * plan.exam.duration_s * rate_hz
    if in_real_time(plan.simulator):
        air_s = (plan.steps + exam_steps) / rate_hz
        flights = air_s / (plan.env.episode_s or air_s) + FIRST_CRASHES * (not plan.init)
        flying_s = air_s + RESET_S * flights
    elif plan.simulator.name == "emulator":
        flying_s = (plan.steps + exam_steps) * EMULATOR_STEP_S
    else:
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
        updates = 6 * decisions  # of its several networks, and of its predicted flights
    else:
        updates = 3 * decisions * each / plan.algo.envs
    if student := plan.student:  # whose updates run through whole rollouts
        updates += 20 * student.rounds * student.updates
    return updates * (UPDATE_S + batch * SAMPLE_S)
