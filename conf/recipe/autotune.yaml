# @package _global_
# What `autotune` chooses. It is not in autotune.yaml itself, where Hydra would let no other recipe change it.
defaults:
  - override /simulator: emulator
  - override /reward: versatile
  - override /env/boundary: wide
  - override /env/conditions: fit
