import numpy as np
import pytest
import support
from scipy.spatial.transform import Rotation

from hoverpilot.flight import frames


def test_rotations_agree_with_scipy():
    first, second = Rotation.random(20, rng=0), Rotation.random(20, rng=1)
    a, b = first.as_quat(scalar_first=True), second.as_quat(scalar_first=True)
    assert frames.rotation_matrix(frames.multiply(a, b)) == pytest.approx((first * second).as_matrix())
    assert frames.rotation_matrix(frames.from_rotation_vector(first.as_rotvec())) == pytest.approx(
        first.as_matrix()
    )
    assert np.transpose(frames.euler_angles(first.as_matrix())) == pytest.approx(first.as_euler("ZYX"))


def test_a_hover_has_its_nose_up_and_its_belly_to_the_heading():
    hover = support.state(heading=np.pi / 2)
    nose, _, belly = hover.rotation[0].T
    assert nose == pytest.approx([0, 0, -1])
    assert belly == pytest.approx([0, 1, 0])
    assert np.degrees(support.state(tilt_deg=25, heading=1).tilt) == pytest.approx([25])
