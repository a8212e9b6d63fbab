# @package _global_
# `train recipe=smoke`: a few seconds, to see that your own term or feature runs. It learns nothing.
defaults:
  - override /scorecard: none

steps: 32_000
episodes: 10
schedule:
  exams: 1
