# @package _global_
# `train recipe=algorithms reward=NAME`: does a design hold up under each algorithm?
seeds: 5
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      algo: ppo,sac,td3
