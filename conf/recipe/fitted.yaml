# @package _global_
# `train recipe=fitted aircraft_file=FILE`: from nothing, for a marginal aircraft.
defaults:
  - override /reward: resilient
  - override /env/boundary: wide

schedule:
  exams: ${preset:{link:0, default:1}}
