defaults:
  - base
  - env: default
  - reward: balanced
  - algo: ppo
  - simulator: twin
  - aircraft: trainer
  - exam: calm
  - pid: default
  - _self_
  - override env/observation: body

aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0
steps: null          # default: algo.steps; algo.fitted.steps on a fit; algo.one_aircraft.steps over the Link
episodes: null       # of the final exam; default: 100 in the twin, 10 over the Link
init: null           # a policy to start from
resume: null         # a run to continue
name: null           # of the design, in MLflow and in reports; default: the reward's
experiment: hoverpilot

env:
  conditions: {released: 0.85, cold: 0.15}

schedule:
  curve_points: 40
  exams: 5           # in the twin, on starts of their own; the best policy is kept
  exam_episodes: 50
  checkpoint_every_s: 15
