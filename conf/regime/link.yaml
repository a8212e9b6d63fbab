# @package _global_
# From nothing, over the Link. Exams take real time there, so it takes few.
episodes: 10
schedule: {exams: 0, exam_episodes: 2, keep: null}
env:
  conditions:
    catch: 0
    disturbance: {wind_m_s: [0, 0], extra_delay_s: [0, 0], jitter_s: 0}
