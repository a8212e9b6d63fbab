# @package _global_
# A hover from nothing, in the twin. The other regimes give only what differs from this one.
# conf/algo/tuned/ has what differs in each algorithm.
env:
  conditions:
    released: 0.85
    cold: 0.15
    windy: 0.5
    disturbance: {wind_m_s: [0.5, 2.3], gust_ratio: 0.25, extra_delay_s: [0, 0.05], jitter_s: 0.015}
