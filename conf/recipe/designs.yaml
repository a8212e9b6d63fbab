# @package _global_
# `train recipe=designs`: three designs, with enough seeds to settle their ranking.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      reward: balanced,aggressive,smooth
      seed: range(5)
