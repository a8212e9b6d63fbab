# @package _global_
# `train recipe=fitted aircraft_file=FILE`: the training that `autotune` does.
defaults:
  - override /reward: resilient
  - override /env/boundary: wide

schedule:
  exams: 1
