defaults:
  - base
  - env: default
  - names/routine
  - routine: hold
  - names/reward
  - reward: balanced
  - algo: ppo
  - simulator: twin
  - aircraft: trainer
  - exam: calm
  - scorecard: all
  - pid: default       # flies the audit's sample flights
  - choices/train
  - _self_
  - optional from_files/train: found  # what aircraft_file=, init=, resume= and rerun= bring

aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0
steps: ${algo.steps}
episodes: ${preset:{twin:100, default:10}}  # of each final exam
init: null           # a policy to start from; with `generalist`, its teacher, told of this aircraft
resume: null         # a run to continue
rerun: null          # an MLflow run id or a run's folder, to run again
name: null           # of the design, in MLflow and in reports; default: the reward's
experiment: hoverpilot  # in MLflow
body_axes: ${preset:{classic_observation:true, default:false}}  # a fixed first layer for those 12 values
student: null        # recipe=generalist sets it
draws: exam          # of the exams' aircraft and starts; a search has its own: trial and final

# A routine is learnt in steady flight. The longer training on a fit has time for more wind.
env:
  conditions:
    released: ${preset:{routine:0.3, fit:0.75, default:0.85}}
    cold: ${preset:{fit:0.2, default:0.15}}
    windy: ${preset:{routine:0.2, fit:0.7, default:0.5}}
    disturbance:
      wind_m_s: ${preset:{link:[0, 0], fit:[1.5, 2.3], default:[0.5, 2.3]}}
      gust_ratio: 0.25

# Observed after env.observation.features, unless those hold them already.
routine_features: "${preset:{
  init: [],
  rolling_routine: [
    {function: target_velocity_body, scale: 1},
    {function: target_acceleration_body, scale: 0.7},
    {function: target_spin, scale: 1.5, compress: true}],
  routine: [
    {function: target_velocity_body, scale: 1},
    {function: target_acceleration_body, scale: 0.7}],
  default: []}}"

schedule:
  curve_points: 40
  exams: ${preset:{link:0, default:5}}  # along the way, on starts of their own; the best policy is kept
  exam_episodes: 50
  checkpoint_every_s: 15
