"""Kernels, potentials, ramps, and endings, limits and features of the user's own."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
import yaml
from support import QUICK, ROOT, SHORT_EXAM, blocks, emulated, pid, plan, read, step, task, write

from hoverpilot import config, factory, sb3
from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.recording import as_flight
from hoverpilot.envs.twin import TwinEnv
from hoverpilot.errors import ConfigError
from hoverpilot.flight.logs import load_flights
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.studies import design_file
from hoverpilot.task import Step, compute_reward, terms

ROLLOUT_OF_1024 = ("algo.action_repeat=4", "algo.params.n_steps=16")
DESIGN = """terms:
  near:     {kind: bonus, function: horizontal_error_m, width: 0.5, weight: 2}
  progress: {kind: potential, function: horizontal_error_m, weight: 1}
  calm:     {function: stick_change, weight: 2, ramp: {from: 0, until: 0.5}}
  edge:     {function: boundary_proximity, weight: 0.5, params: {margin_ratio: 0.6}}
  crash:    {kind: terminal, weight: -10}
"""
MINE = ("--config-dir", "mine")


@pytest.fixture
def design():
    write("mine/reward/own.yaml", DESIGN)
    return config.load_plan("train", ["reward=own"], "mine").reward


def test_a_kernel_and_a_margin_of_the_terms_own(design):
    assert compute_reward(step(north=0.5), design).near == pytest.approx(2 / np.e)
    off_centre = Step.start(step(north=4.2).state, (0, 0, 2))
    assert compute_reward(off_centre, design).edge == pytest.approx(0.5 * 0.5**2)
    earlier = task("reward.terms.boundary_proximity_penalty.params.margin_ratio=0.6").reward
    assert compute_reward(off_centre, earlier).boundary_proximity_penalty == pytest.approx(0.5 * 0.5**2)


@pytest.mark.parametrize(
    "overrides",
    [
        ("policy=pid", "routine=circle", "seconds=6"),
        ("policy=pid", "env.boundary.max_altitude_m=2.01", "seconds=9"),
    ],
)
def test_a_potentials_discounted_sum_is_its_closed_form(overrides, design, hoverpilot):
    hoverpilot("fly", "simulator=twin", *overrides, "out=out")
    flight = load_flights("out")[0]
    assert flight.terminated == ("env.boundary.max_altitude_m=2.01" in overrides)
    design = config.load_plan("train", ["reward=own", *overrides[1:2] * flight.terminated], "mine").reward
    steps, gamma = Step.replay(flight), 0.94 ** (1 / 6)
    paid, error = compute_reward(steps, design).progress[1:], terms.horizontal_error_m(steps)
    at_the_end = 0 if flight.terminated else -error[-1] * gamma ** len(paid)
    assert paid @ gamma ** np.arange(len(paid)) == pytest.approx(at_the_end + error[0])


def test_the_learner_is_shaped_with_its_own_discount_for_a_whole_decision():
    def first_decision(*more):
        env = sb3.make_vec_env(
            3, ["algo.normalize_reward=false", "algo.reward_scale=1", *more], seed=0, gamma=0.9
        )
        env.reset()
        before = terms.horizontal_error_m(env.fleet.current)
        return env.step(np.zeros((3, 4)))[1], before - 0.9 * terms.horizontal_error_m(env.fleet.current)

    shaped, expected = first_decision(
        "+reward.terms.pull={kind:potential,function:horizontal_error_m,weight:1}"
    )
    assert shaped - first_decision()[0] == pytest.approx(expected, abs=1e-5)


def test_ramps_are_curves_and_training_on_does_not_wind_them_back(design, hoverpilot):
    ramp = "env.conditions.ramp={from:0,until:1}"
    hoverpilot("train", *MINE, "reward=own", *QUICK, "steps=4096", *ROLLOUT_OF_1024, ramp, "out=run")
    hoverpilot("train", "resume=run", "steps=16384")
    curves = read("run/curves.json")
    assert curves["ramp/calm"]["value"] == [1] + [2] * 15
    assert curves["ramp/conditions"]["value"][:5] == [0.25, 0.5, 0.75, 1, 1]
    assert curves["reward/calm"]["value"][0] == 0 < curves["reward/calm"]["value"][1]
    assert task(ramp).at(0.5).env.conditions.disturbance.wind_m_s == pytest.approx(
        np.array(task().env.conditions.disturbance.wind_m_s) / 2
    )


def test_an_ending_of_your_own_ends_episodes_in_both_envs(hoverpilot):
    write(
        "mine/my_rules.py",
        "def tilted(step, limit_deg):\n    return step.state.tilt > limit_deg / 57.3",
    )
    ending = "+env.terminations.too_tilted={function:my_rules.tilted,params:{limit_deg:25}}"
    options = {"overrides": [ending], "config_dir": "mine"}
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        over_link = gymnasium.make("HoverPilot/RealFlight-v0", host=server.host, port=server.port, **options)
        for env in (gymnasium.make("HoverPilot/Twin-v0", **options), over_link):
            env.reset(seed=0)
            while not (result := env.step([0.78, 1, 0.8, 0]))[2]:
                pass
            env.close()
            assert result[4]["termination_reason"] == "too_tilted"
            assert result[4]["reward_breakdown"]["terminal_penalty"] == -100
    hoverpilot("train", *MINE, ending, *QUICK, "out=run")
    assert max(read("run/curves.json")["termination/too_tilted"]["value"]) > 0
    assert Path("run/source/my_rules.py").is_file()


@pytest.mark.parametrize("simulator", ["twin", "emulator"])
def test_an_exam_can_limit_any_term_function(simulator, hoverpilot):
    limit = "+exam.at_most={stick_change:1e-9}"
    hoverpilot("evaluate", "policy=pid", f"simulator={simulator}", limit, *SHORT_EXAM, "out=exam")
    assert read("exam/metrics.json")["missed_stick_change"] == 2
    assert "no function" in hoverpilot("evaluate", "policy=pid", "+exam.at_most={stik:1}", status=2)


def test_an_observation_extends_the_one_that_it_inherits():
    def size(features):
        write("mine/env/observation/more.yaml", f"defaults: [body, _self_]\nfeatures: {features}")
        return config.load_task(["env/observation=more"], "mine").env.observation.size

    assert size("{force_body: {scale: 2}}") == 30
    assert size("{gravity_body: null}") == 24
    with pytest.raises(ConfigError, match="name it"):
        size("[{function: force_body}]")


@pytest.mark.parametrize(
    ("body", "weight", "words"),
    [
        (
            "seen.append(step.state.tilt)\n    return abs(seen[-1] - seen[-2:][0])",
            1,
            "step.memory.previous",
        ),
        ("return step.state.tilt / step.state.tilt.max()", 2, "mixes the aircraft"),
        ("return step.nothing", 0, "AttributeError"),
    ],
)
def test_a_term_that_keeps_state_or_is_broken_is_named(body, weight, words, hoverpilot):
    write(f"mine/odd{weight}.py", f"seen = []\ndef term(step):\n    {body}")
    term = f"+reward.terms.odd={{function:odd{weight}.term,weight:{weight}}}"
    printed = hoverpilot("train", *MINE, term, *QUICK, status=2)
    assert "reward.terms.odd" in printed
    assert words in printed


@pytest.mark.parametrize(
    "broken",
    [
        ("reward=classic", "reward.terms.attitude_penalty.weight=0"),
        ("reward=naive",),
        ("reward=kernels", "reward.terms.still.width=100"),
        ("reward=kernels", "reward.terms.near.weight=0", "reward.terms.on_target.weight=0"),
        ("reward.terms.boundary_proximity_penalty.weight=20", "env.boundary.margin_ratio=0.9"),
    ],
)
def test_the_audit_fails_these_and_its_overrides_mend_them(broken, hoverpilot):
    hoverpilot("audit", *broken, "out=first", status=1)
    hoverpilot("audit", *broken, *read("first/audit.json")["overrides"])


def test_the_shipped_kernels_inherit_nothing_and_pass_the_audit(hoverpilot):
    assert "terminal_penalty" not in plan("train", "reward=kernels").reward.terms
    hoverpilot("audit", "reward=kernels")


def test_a_term_may_use_the_state_before(hoverpilot):
    write(
        "mine/before.py",
        "def climb(step):\n    return abs(step.state.altitude_m - step.memory.previous.altitude_m)",
    )
    hoverpilot("train", *MINE, "+reward.terms.climb={function:before.climb,weight:1}", *QUICK, "out=run")
    assert min(read("run/curves.json")["reward/climb"]["value"]) > 0


def test_a_potential_with_a_width_still_pulls_towards_the_target():
    design = task("reward=kernels", "reward.terms.progress.width=1").reward
    far, near = step(north=1), step(north=0.5)
    near.state.time_s[:] = 0.02
    assert compute_reward(far.advance(near.state, far.action), design).progress > 0


def test_choosing_an_algorithm_for_its_scale_leaves_the_discount_alone():
    def discount(*overrides):
        return sb3.make_vec_env(2, overrides).task.reward.discount ** 6

    assert [discount("algo=ppo"), discount("algo.params.gamma=0.9")] == pytest.approx([0.99, 0.9])


def test_a_potential_takes_back_what_it_paid_across_set_target():
    def discounted_sum(moves_at):
        pull = "+reward.terms.pull={kind:potential,function:horizontal_error_m,weight:1}"
        env, paid, ended = gymnasium.make("HoverPilot/Twin-v0", overrides=[pull]), [], False
        first_m = env.reset(seed=0)[1]["state_summary"]["horizontal_error_m"]
        while not ended:
            if len(paid) == moves_at:
                env.unwrapped.set_target((1, 1, 2))
            _, _, ended, _, info = env.step([0, 0, 0, 0])
            paid.append(info["reward_breakdown"]["pull"])
        return paid @ 0.99 ** np.arange(len(paid)) - first_m

    assert [discounted_sum(moves_at) for moves_at in (0, 5, 15)] == pytest.approx([0, 0, 0], abs=1e-9)


STATEFUL = """
import numpy as np
most, away = [3.0], [0]
def scaled(step):
    error = np.linalg.norm(step.position_error, axis=1)
    most[0] = max(most[0], error.max())
    return error / most[0]
def overdue(step):
    is_far = np.linalg.norm(step.position_error, axis=1) > 3
    away[0] += is_far.any()
    return is_far * away[0]
"""


@pytest.mark.parametrize("function", ["scaled", "overdue"])
def test_state_that_shows_only_later_is_refused_then(function, hoverpilot):
    write(f"mine/late_{function}.py", STATEFUL)
    term = f"+reward.terms.late={{function:late_{function}.{function},weight:1}}"
    env = TwinVecEnv(config.load_task([term], "mine"), 16, action_repeat=4)
    env.reset()
    with pytest.raises(ConfigError, match=r"reward\.terms\.late.*keeps state"):
        for _ in range(64):
            env.step(np.ones((16, 4)))


def test_a_ramp_can_start_late_and_a_typed_weight_of_0_under_it_is_refused():
    def weights(design, *overrides):
        reward = config.load_task([f"reward={design}", *overrides], "mine").reward
        return [reward.at(progress).terms["a"].weight for progress in (0, 0.25, 0.5, 1)]

    term = "terms: {a: {function: tilt_deg, weight: %s, ramp: {%s}}}"
    write("mine/reward/late.yaml", term % (2, "after: 0.25, until: 0.75"))
    write("mine/reward/rising.yaml", term % (2, "from: 1, until: 0.5"))
    write("mine/reward/fading.yaml", term % (0, "from: 1, until: 0.5"))
    write("mine/reward/off.yaml", "defaults: [rising, _self_]\nterms: {a: {weight: 0}}")
    write("mine/reward/again.yaml", "defaults: ['off', _self_]\n" + term % (0, "from: 1, until: 0.5"))
    assert weights("again") == [1, 0.5, 0, 0]
    assert weights("late") == [0, 0, 1, 2]
    assert weights("rising") == [1, 1.5, 2, 2]
    assert weights("fading") == [1, 0.5, 0, 0]
    assert weights("'off'") == [1, 0.5, 0, 0]
    assert weights("rising", "reward.terms.a.weight=0", "reward.terms.a.ramp=null") == [0, 0, 0, 0]
    with pytest.raises(ConfigError, match=r"Add reward.terms.a.ramp=null"):
        weights("rising", "reward.terms.a.weight=0")
    with pytest.raises(ConfigError, match="after must be under until"):
        weights("late", "reward.terms.a.ramp.after=0.9")


def test_no_reward_counts_after_a_crash_inside_a_held_decision():
    env = TwinVecEnv(
        task("env.boundary.max_altitude_m=2.01", "env.conditions.offset_m=0"), 1, action_repeat=4
    )
    env.reset()
    env.fleet.hang(np.array([0]), np.array([[0, 0, 2.5]]))
    _, reward, done, _ = env.step(np.zeros((1, 4)))
    assert done[0]
    assert -100 < reward[0] < -96


def test_every_design_in_the_manual_passes_its_audit(hoverpilot):
    shown = [
        text for page in ROOT.glob("docs/*.md") for _, text in blocks(page) if text.startswith("# mine/")
    ]
    for text in shown:
        write(text.splitlines()[0].removeprefix("# "), text)
    designs = [path.stem for path in Path("mine/reward").iterdir()]
    assert len(designs) >= 2
    for design in designs:
        hoverpilot("audit", *MINE, f"reward={design}")


def test_a_potential_pays_nothing_for_the_target_that_an_episode_begins_with():
    env, envs = (
        make("HoverPilot/Twin-v0", overrides=["reward=kernels"])
        for make in (gymnasium.make, gymnasium.make_vec)
    )
    for one, sticks in ((env, [0, 0, 0.65, 0]), (envs, [[0, 0, 0.65, 0]])):
        one.reset(seed=0, options={"target": (2, 0, 3)})
        assert abs(one.step(sticks)[4]["reward_breakdown"]["progress"]) < 1


def test_at_least_clips_the_total_and_still_charges_for_a_crash():
    far, crashed = step(north=3), step(north=7)
    naive, clipped = task("reward=naive").reward, task("reward=naive", "reward.at_least=0").reward
    assert compute_reward(far, naive).reward < 0
    assert [compute_reward(one, clipped).reward.item() for one in (far, crashed)] == [0, -25]
    assert yaml.safe_load(design_file._text_of(clipped, ""))["at_least"] == 0


def test_elapsed_s_counts_from_the_episodes_start_in_the_twin_over_the_link_and_in_a_log():
    def episode(env):
        return [one for one, _ in fly_episode(env, pid())]

    twin = TwinEnv(task("env.episode_s=0.4"))
    with emulated(env=("env.episode_s=0.4",)) as (link, _, _):
        flown = [episode(env) for env in (twin, twin, link, link)]
    assert flown[-1][0].state.time_s > 100
    for steps in flown:
        live = [one.elapsed_s.item() for one in steps]
        assert live == pytest.approx(np.arange(21) / 50, abs=0.009)
        assert Step.replay(as_flight(steps)).elapsed_s == pytest.approx(live)


def test_elapsed_s_reaches_the_time_limit_in_trainings_shortened_first_episodes():
    fleet = Fleet(task("env.episode_s=1"), 5)
    fleet.start(np.random.default_rng(0))
    fleet.stagger()
    assert fleet.current.elapsed_s == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])
