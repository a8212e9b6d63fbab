"""The plan of `train`, with the checks between its keys. plans/training.py has the keys themselves."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from hoverpilot.common import run_folder
from hoverpilot.common.validation import Tree, flatten
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.jobs import recorded_flights, resuming, training_nulls
from hoverpilot.jobs.take_exams import require_possible
from hoverpilot.plans import records
from hoverpilot.plans.base import TRIMS, Unused
from hoverpilot.plans.training import TrainingPlan
from hoverpilot.tracking import policies


@dataclass(frozen=True, kw_only=True)
class Train(TrainingPlan):
    WRITES: ClassVar[tuple[str, ...]] = (
        *(run_folder.METRICS, run_folder.CONFIG, run_folder.CHECKPOINT, run_folder.WEIGHTS),
        *(run_folder.FLIGHTS, run_folder.RUN, run_folder.SWEEP, run_folder.TEACHER),
    )

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        return super().nulls(tree) | training_nulls.of(tree, in_twin=cls.trains_in_twin(tree))

    @classmethod
    def trains_in_twin(cls, tree: Tree) -> bool:
        return flatten(tree).get("simulator.name") == "twin"

    def with_its_files(self) -> Self:
        """A resumed run keeps the record of the flights and of the policy that it began from."""
        if self.flights and not self.resume:
            return replace(self._with_its_policy(), flights_sha256=recorded_flights.checksum(self.flights))
        return self._with_its_policy()

    def _with_its_policy(self) -> Self:
        folder = policies.folder(self.init) if self.init and not self.init_design else None
        if not (folder and folder.is_dir()):
            return self
        weights = self.policy_sha256 if self.resume else run_folder.fingerprint(folder)
        return replace(self, policy_sha256=weights, init_design=records.design_of(folder))

    def parameters_told(self) -> tuple[str, ...]:
        return TRIMS  # an untrained policy begins at the trim

    def unused(self) -> Unused:
        unused = super().unused() | {"env.boundary.margin_ratio": None}
        if self.simulator.name == "twin":
            del unused["env.conditions.ramp"]
        for key, exam in self.scorecard.items():
            if exam.name == self.exam.name:
                unused[f"scorecard.{key}"] = f"exam={exam.name} takes its place. Set the key under `exam`"
            elif exam.skip:
                unused |= {f"scorecard.{key}": "that exam is skipped", f"scorecard.{key}.skip": None}
        if self.seeds != "auto":
            unused["max_runs"] = "only seeds=auto adds runs"
        if self.algo.is_stock:
            unused |= dict.fromkeys(
                ("algo.moved_targets_m", "algo.ground_updates"), "only our SAC for the Link has it"
            )
        if not self.steps:
            unused["schedule.exams"] = "it flies no steps along the way"
        if not self.schedule.exams:
            unused["schedule.exam_episodes"] = "schedule.exams is 0"
        return unused

    def check(self) -> None:
        self.check_learning(in_twin=self.simulator.name == "twin")
        family = self.aircraft.family
        reverses_controls = family and (family.reversed or family.reversed_throttle)
        if reverses_controls and self.simulator.name == "twin" and not (self.student or self.resume):
            raise ConfigError(
                f"aircraft={self.aircraft.name} reverses controls at random, which a policy with no memory "
                "cannot learn. Use recipe=generalist, or add aircraft.family.reversed=0 "
                "aircraft.family.reversed_throttle=0."
            )
        if self.resume and not (self.resume / run_folder.SWEEP).is_file():
            resuming.require_same_run(self)

    def require_that_it_can_use_flights(self, *, in_twin: bool) -> None:
        if in_twin or self.algo.is_stock or not self.algo.ground_updates:
            raise ConfigError(
                "flights= needs our SAC for the Link, with algo.ground_updates over 0. Give "
                "algo=sac, and simulator=realflight or emulator for its exam. To train in the twin, "
                "first fit it with `identify`."
            )
        for name, term in self.reward.terms.items():
            if term.ramp:
                raise ConfigError(
                    f"flights= are scored once, so a ramp cannot apply. Add reward.terms.{name}.ramp=null."
                )

    def check_learning(self, *, in_twin: bool) -> None:
        observation = self.task.env.observation
        if self.flights:
            self.require_that_it_can_use_flights(in_twin=in_twin)
            recorded_flights.load(self.flights, self.env)
        elif not self.steps:
            raise ConfigError("steps: should be greater than 0, unless there are flights= to learn from")
        if not self.episodes and in_twin:
            raise ConfigError(
                "episodes: should be greater than 0. Only a run over the Link can skip its exam."
            )
        if self.steps != self.algo.steps and "algo.steps" in self.typed:
            raise ConfigError("algo.steps would have no effect, as steps= replaces it.")
        if not in_twin and self.algo.envs != 1:
            raise ConfigError(f"algo.envs: the Link has one aircraft, not {self.algo.envs}. Set it to 1.")
        if not in_twin and self.listed_exams:
            raise ConfigError(
                "scorecard: its exams are flown only after training in the twin. Set it to none."
            )
        if self.init and not self.resume:
            advice = "Leave the override out, or give init=null."
            policies.require_trained_in(policies.folder(self.init) or Path(self.init), self.task.env, advice)
        if self.body_axes and not observation.begins_classic:
            raise ConfigError("body_axes needs env/observation=classic, unchanged.")
        sticks = [feature for feature in observation.features if feature.is_recent_actions]
        sees_plain_sticks = len(sticks) == 1 and sticks[0].scale == 1 and not sticks[0].compress
        can_teach = in_twin and self.algo.learner == "stable_baselines3.PPO"
        if self.student and not (can_teach and sees_plain_sticks and len(self.env.controls) == len(CONTROLS)):
            raise ConfigError(
                "student: its teacher is PPO in the twin, with all four controls, and "
                "recent_actions unscaled in its observation."
            )
        if self.env.routine.transmitter:
            raise ConfigError("A transmitter needs `fly` or `evaluate`. Train on routine=random.")
        require_possible(self.exam, self.simulator)
        for routine in (self.env.routine, *(exam.routine for exam in self.exams)):
            if routine and routine.rolls and not observation.sees_spin:
                raise ConfigError(f"{routine.name} rolls, which needs `hoverpilot train routine=random`.")
            if routine:
                self.require_above_the_floor(routine)
