# @package _global_
# `train recipe=algorithms reward=NAME`: does a design hold up under each algorithm?
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      algo: ppo,sac,td3
      seed: range(5)
