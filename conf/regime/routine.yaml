# @package _global_
# With a moving target, in the twin. Fewer episodes are upset, so more of them fly the routine.
defaults: [twin, _self_]

env:
  conditions: {released: 0.3, windy: 0.2}
