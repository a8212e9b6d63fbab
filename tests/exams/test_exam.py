import numpy as np
import pytest
from support import emulated, flight, pid, plan, task

from hoverpilot.exams.flights import LinkExam, fly_exams, fly_in_twin, fly_snapshots
from hoverpilot.exams.rules import Draw
from hoverpilot.exams.scores import score, summarise
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step

CALM = plan("train").exam


def test_only_the_last_ten_seconds_count_and_settling_is_the_last_entry():
    marks = score(flight([1] * 100 + [0] * 100 + [1] * 50 + [0.2] * 751), CALM)
    assert (marks.succeeded, marks.position_rms_m, marks.settling_time_s) == (True, pytest.approx(0.2), 5)


@pytest.mark.parametrize(
    ("north", "changes"),
    [(0.26, {}), (0, {"altitude": 2.16}), (0, {"spin": np.radians(31)}), (0, {"reason": "lost_components"})],
)
def test_each_limit_fails_an_episode(north, changes):
    assert not score(flight([north] * 1001, **changes), CALM).succeeded


def test_errors_and_stick_movement_cover_survivors():
    sawing = np.zeros((1001, 4))
    sawing[::2, 0] = 0.4
    crash = flight([3] * 50, reason="altitude_too_low")
    metrics = summarise([flight([0.1] * 1001, actions=sawing), crash], CALM)
    names = ("success_rate", "position_rms_m", "stick_movement", "settling_time_s")
    assert [metrics[name] for name in names] == pytest.approx([0.5, 0.1, 0.4 / 4 * 50, 10])
    assert summarise([crash], CALM)["position_rms_m"] is None


def test_the_exam_ignores_the_designs_boundary_and_target():
    easy = task("env.boundary.limit_m=50", "env.target=[1,1,3]", "env.conditions.offset_m=0")
    ours, theirs = (fly_in_twin(pid(), one, CALM, 2, Draw.EXAM.rng()) for one in (task(), easy))
    assert summarise(ours, CALM) == summarise(theirs, CALM)


@pytest.mark.parametrize("aircraft", ["trainer", "foamy"])
def test_the_pid_pilot_passes_calm(aircraft):
    flights = fly_in_twin(
        pid(f"aircraft={aircraft}"), task(f"aircraft={aircraft}"), CALM, 50, Draw.EXAM.rng()
    )
    assert summarise(flights, CALM)["success_rate"] >= 0.9


def test_recovery_holds_neutral_surfaces_until_three_seconds_or_twenty_degrees():
    for flown in fly_in_twin(pid(), task(), plan("train", "exam=recovery").exam, 10, Draw.EXAM.rng()):
        last = np.flatnonzero(flown.actions[:, 0])[0] - 1
        tilts = np.degrees(flown.states.tilt)
        assert tilts[:last].max() < 20
        assert last == 150 or tilts[last] >= 20


def test_an_interrupted_episode_is_flown_again_and_counted():
    pilot, short = pid(), plan("train", "exam.duration_s=0.5", "exam.window_s=0.5").exam
    exam = LinkExam(pilot, short, task().aircraft.parameters)
    with emulated() as (env, emulator, _):
        act, count = pilot.act, iter(range(999))
        pilot.act = lambda step: (next(count) == 10 and emulator.trainer.spawn()) or act(step)
        assert [len(flown) for _, flown in exam.fly(task(), env.client, 2, np.random.default_rng(0))] == [
            26,
            26,
        ]
    assert exam.interrupted == 1


def test_a_reset_far_from_the_target_is_a_failure_and_not_a_second_try():
    climbing = pid()
    with emulated() as (env, emulator, _):

        def climb(step):
            if step.state.altitude_m[0] > 3.5:
                emulator.trainer.spawn()
            return np.array([[0.78, 0.1, 1, 0.05]])

        climbing.act = climb
        exam = LinkExam(climbing, CALM, task().aircraft.parameters)
        ((_, flown),) = exam.fly(task(), env.client, 1, np.random.default_rng(0))
    assert (flown.terminated, flown.termination_reason) == (True, "trainer_reset")


def test_in_a_batch_the_pid_pilot_learns_nothing_while_it_is_held():
    exam = plan("train", "exam=recovery", "exam.duration_s=4", "exam.window_s=1").exam
    flights = list(fly_in_twin(pid(), task(), exam, 12, Draw.EXAM.rng()))
    takeovers = [np.flatnonzero(flown.actions[:, 0])[0] - 1 for flown in flights]
    assert max(takeovers) > min(takeovers) + 10
    for flown, row in zip(flights, takeovers, strict=True):
        alone = pid()
        alone.reset()
        assert flown.actions[row + 1] == pytest.approx(alone.act(Step.replay(flown)[[row]])[0], abs=1e-6)


def test_snapshots_that_fly_together_fly_as_each_would_alone(trained, untrained):
    last = Policy.load(trained)
    policies = [Policy(last.description, Policy.load(untrained).weights), last]
    short = ("exam.duration_s=1", "exam.window_s=1")
    asked = plan("train", *short)
    exams = [asked.exam, plan("train", "exam=gusts", *short).exam]
    together = list(fly_snapshots(policies, asked.task, exams, 3, Draw.CHECKPOINT.rng))
    for index, policy in enumerate(policies):
        alone = [flown.actions for _, flown in fly_exams(policy, asked.task, exams, 3, Draw.CHECKPOINT.rng)]
        np.testing.assert_equal([flown.actions for number, _, flown in together if number == index], alone)
