defaults:
  - base
  - env: default
  - routine: hold
  - reward: balanced
  - algo: ppo
  - simulator: twin
  - aircraft: trainer
  - exam: calm
  - scorecard: all
  - pid: default
  - choices/train
  - _self_

aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0
steps: null          # default: algo.steps; algo.fitted.steps on a fit; algo.one_aircraft.steps over the Link
episodes: null       # of the final exam; default: 100 in the twin, 10 over the Link
init: null           # a policy to start from; with `generalist`, its teacher, told of this aircraft
resume: null         # a run to continue
rerun: null          # an MLflow run id or a run's folder, to run again
name: null           # of the design, in MLflow and in reports; default: the reward's
experiment: hoverpilot  # in MLflow
body_axes: null      # a fixed first layer for the classic observation; default: wherever that is used
student: null        # recipe=generalist sets it
draws: exam          # of the exams' aircraft and starts; a search has its own: trial and final

env:
  conditions:
    released: 0.85
    cold: 0.15
    windy: 0.5
    disturbance: {wind_m_s: [0.5, 2.3], gust_ratio: 0.25}

# These two replace any of env.conditions that you have not set.
on_a_fit:          # whose longer training has time for more wind
  conditions: {released: 0.75, cold: 0.2, windy: 0.7, disturbance: {wind_m_s: [1.5, 2.3]}}
with_a_routine:    # which is learnt in steady flight
  conditions: {released: 0.3, windy: 0.2}
  features:        # added to the observation
    - {function: target_velocity_body, scale: 1}
    - {function: target_acceleration_body, scale: 0.7}
  roll_features:   # and these, if it rolls
    - {function: target_spin, scale: 1.5, compress: true}

schedule:
  curve_points: 40
  exams: 5           # in the twin, on starts of their own; the best policy is kept
  exam_episodes: 50
  checkpoint_every_s: 15
