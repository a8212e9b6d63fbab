from scipy.spatial.transform import Rotation

from hoverpilot.emulator.settings import Start


def test_a_start_is_turned_by_its_heading_then_its_pitch_then_its_roll():
    quaternion = Start(height_m=9, attitude_deg=(20, 50, -110)).motion.quaternion
    expected = Rotation.from_euler("ZYX", (-110, 50, 20), degrees=True)
    assert Rotation.from_quat(quaternion, scalar_first=True).approx_equal(expected)
