# @package _global_
# `train recipe=designs`: three designs, on five seeds.
seeds: 5
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      reward: balanced,aggressive,smooth
