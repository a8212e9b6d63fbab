# @package _global_
# A hover from nothing, in the twin. It meets strong winds and shoves, as the scorecard has them.
# Each regime gives only what differs from conf/train.yaml. conf/algo/tuned/ has what differs in each algorithm.
env:
  conditions:
    speed_m_s: 5
    released: 0.5
    released_s: 9
    disturbance: {wind_m_s: [0.5, 7]}
