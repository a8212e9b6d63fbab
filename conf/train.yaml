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
  exams: ${preset:{link:0, default:8}}  # along the way, on starts of their own
  exam_episodes: 30  # of each exam on the scorecard
  keep: last         # the policy that the reward ended with; or `best`, by its score along the way
  checkpoint_every_s: 15
