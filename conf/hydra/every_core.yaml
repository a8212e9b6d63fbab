# @package _global_
# A sweep runs a job on every core. This is not in train.yaml itself, where Hydra would let no recipe change it.
defaults:
  - override /hydra/launcher: joblib
