# @package _global_
# With a moving target, in the twin. Fewer episodes are upset, so more of them fly the routine.
env:
  conditions: {released: 0.3, windy: 0.2}
