defaults:
  - base
  - commands/shared
  - commands/train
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
seed: 0  # seeds the network and the training episodes
# For a sweep: the seeds of each design, counted up from seed=. `auto` adds seeds until the verdict is settled.
seeds: null
max_runs: 100  # with seeds=auto, the most runs to train in all
steps: ${algo.steps}  # env steps to train for, summed over all aircraft
episodes: ${preset:{twin:100, default:10}}  # episodes in each final exam
init: null  # a policy to start from; `generalist` starts from the shipped pilot's teacher
resume: null  # the folder of a run or a sweep to continue
rerun: null  # an MLflow run id or a run's folder, to train again with the same config
name: null  # the design's name in MLflow and in reports; null takes the reward's name
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,hoverpilot}  # the MLflow experiment to log to
# Begin the network with a fixed layer that turns the 12 classic values into body axes.
body_axes: ${begins_classic:${env.observation}}
student: null  # settings for distilling a policy with memory; recipe=generalist sets them
draws: exam  # which random exam episodes to fly: exam, or a search's trial or final

# Features added to the observation for a routine, unless it has them already.
routine_features: "${if:${init},[],${preset:{
  rolling_routine: [
    {function: target_velocity_body, scale: 1},
    {function: target_acceleration_body, scale: 0.7},
    {function: target_spin, scale: 1.5, compress: true}],
  routine: [
    {function: target_velocity_body, scale: 1},
    {function: target_acceleration_body, scale: 0.7}],
  default: []}}}"
schedule:
  curve_points: 40  # points in each logged curve
  # Short exams during training, for the learning curve. Over the Link they take real time, so only fine-tuning has them.
  exams: ${preset:{fine_tune:4, link:0, default:4}}
  exam_episodes: ${preset:{link:2, default:30}}  # episodes in each exam during training
  # Keep the `last` policy, or the `best` by those exams. The best may be the init= policy, which is examined first.
  keep: ${preset:{link:${if:${.exams},best,last}, default:last}}
  checkpoint_every_s: 15  # seconds between checkpoints
