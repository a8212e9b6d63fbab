import json
import shutil

import numpy as np
import pytest
from support import read, step

from hoverpilot.errors import ConfigError, FormatError
from hoverpilot.pilots.policy import Policy


@pytest.fixture
def copy(untrained, tmp_path):
    return shutil.copytree(untrained, tmp_path / "policy")


def test_an_observation_of_another_set_is_refused(untrained):
    with pytest.raises(ConfigError, match=r"observes 27 values \(`body`\), not 12"):
        Policy.load(untrained).predict(np.zeros(12))


def test_a_policy_keeps_its_own_features(copy, untrained):
    stored = read(copy / "policy.json")
    stored["observation"]["features"][0]["scale"] = 0.1
    (copy / "policy.json").write_text(json.dumps(stored), "utf-8")
    assert (Policy.load(copy).act(step(north=0.2)) != Policy.load(untrained).act(step(north=0.2))).any()


def test_a_newer_format_is_refused(copy):
    (copy / "policy.json").write_text(json.dumps(read(copy / "policy.json") | {"format_version": 2}), "utf-8")
    with pytest.raises(FormatError, match="format version 2"):
        Policy.load(copy)


def test_cut_weights_are_refused(copy):
    (copy / "policy.safetensors").write_bytes((copy / "policy.safetensors").read_bytes()[:-100])
    with pytest.raises(FormatError, match="damaged"):
        Policy.load(copy)
