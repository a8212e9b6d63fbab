# @package _global_
# Apart from train.yaml, where Hydra would not let a recipe choose otherwise.
defaults:
  - override /env/observation: body
  - override /hydra/launcher: joblib
