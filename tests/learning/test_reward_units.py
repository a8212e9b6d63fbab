import numpy as np
import pytest
from support import QUICK, plan, read

from hoverpilot import sb3
from hoverpilot.errors import ConfigError


def times(factor):
    terms = plan("train").task.reward.terms
    return [f"reward.terms.{name}.weight={term.weight * factor}" for name, term in terms.items()]


@pytest.mark.parametrize("factor", [0.001, 1000])
def test_the_learner_sees_the_same_rewards_in_any_units(factor):
    def rewards(overrides):
        env = sb3.make_vec_env(4, overrides, seed=0)
        env.reset()
        return [env.step(np.zeros((4, 4)))[1] for _ in range(30)]

    np.testing.assert_allclose(rewards(times(factor)), rewards([]), rtol=1e-4, atol=1e-7)


def test_the_policy_is_the_same_and_the_logged_rewards_keep_their_units(hoverpilot, untrained):
    hoverpilot("train", *QUICK, *times(1024), "out=large")
    ours, usual = (read(f"{run}/curves.json")["reward/alive_bonus"]["value"] for run in ("large", untrained))
    assert ours == pytest.approx(1024 * np.array(usual))
    assert read("large/metrics.json")["score"] == pytest.approx(read(untrained / "metrics.json")["score"])


def test_a_design_that_pays_nothing_is_refused(hoverpilot):
    assert "pays 0 for every flight" in hoverpilot("train", *QUICK, *times(0), "out=run", status=2)
    with pytest.raises(ConfigError, match="pays 0"):
        sb3.make_vec_env(2, times(0))
