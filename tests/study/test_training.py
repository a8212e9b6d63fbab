import pytest

from hoverpilot.study.training import _is_better


@pytest.mark.parametrize(
    ("success", "error", "kept"),
    [(0.94, 0.02, True), (0.8, 0.02, False), (1.0, 0.2, True), (0.98, 0.2, False), (0, None, False)],
)
def test_a_later_policy_is_kept_unless_it_is_really_worse(success, error, kept):
    best = {"success_rate": 0.98, "position_rms_m": 0.09}
    assert _is_better({"success_rate": success, "position_rms_m": error}, best) is kept
