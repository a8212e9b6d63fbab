# @package _global_
# `train recipe=fitted aircraft_file=FILE`: from nothing, for a marginal aircraft.
defaults:
  - override /reward: resilient
  - override /env/boundary: wide
  - override /env/conditions: fit

schedule:
  exams: 1
