# What comes later in this list wins, and what you type wins over it all.
defaults:
  - base
  - task
  - hydra/every_core
  - _self_
  - algo: ppo
  - regime: twin  # unless you name one, it follows from the simulator, init=, the routine and the aircraft
  - env/conditions: null
  - env/observation: compact
  - env: default
  - routine: hold
  - reward: precise
  - simulator: twin
  - aircraft: trainer
  - exam: calm
  - scorecard: all
  - pid: default  # flies the audit's sample flights
  - optional from_files/train: found  # what aircraft_file=, init=, flights=, resume= and rerun= bring

aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0  # seeds the network and the training episodes
# For a sweep: the seeds of each design, counted up from seed=. `auto` adds seeds until the verdict is settled.
seeds: null
max_runs: 100  # with seeds=auto, the most runs to train in all
rank_by: null  # for a sweep, as `compare` takes it
baseline: null  # for a sweep, as `compare` takes it
margin: null  # for a sweep, as `compare` takes it
steps: ${algo.steps}  # env steps to train for, summed over all aircraft
episodes: 100  # episodes in each final exam; over the Link, 0 leaves the exam out
# A run, a study or a folder of flights to learn from, for algo=sac over the Link. steps= is then flown on top, and is 0 by default.
flights: null
init: null  # a policy to start from; `generalist` starts from the shipped pilot's teacher
resume: null  # the folder of a run or a sweep to continue
rerun: null  # an MLflow run id or a run's folder, to train again with the same config
name: null  # the design's name in MLflow and in reports; null takes the reward's name
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,hoverpilot}  # the MLflow experiment to log to
# Begin the network with a fixed layer that turns the 12 classic values into body axes. null does so if it observes them.
body_axes: null
# Features added to the observation. null adds the target's motion for a routine, unless init= brings an observation.
routine_features: null
student: null  # settings for distilling a policy with memory; recipe=generalist sets them
draws: exam  # which random exam episodes to fly: exam, or a search's trial or final

schedule:
  curve_points: 40  # points in each logged curve
  exams: 4  # short exams during training, for the learning curve
  exam_episodes: 15  # episodes in each exam during training
  # Keep the `last` policy, or the `best` by those exams. null keeps the best, if there are any such exams.
  keep: last
  checkpoint_every_s: 15  # seconds between checkpoints

env:
  conditions:  # a regime may change these
    released: 0.85  # the share of episodes that begin as the aircraft topples
    cold: 0.15  # the share that begin with the propeller stopped
    windy: 0.5  # the share of the others that have wind
    # The wind and the radio delay in training.
    disturbance: {wind_m_s: [0.5, 2.3], gust_ratio: 0.25, extra_delay_s: [0, 0.05], jitter_s: 0.015}
    catch: null  # the share of episodes that are catches; null is 0.4 if the exam is a catch, and otherwise 0
  readiness:
    timeout_s: null  # how long reset() waits; null is an hour in RealFlight, to outlast a menu, and otherwise 60 s

reward:
  name: ${hydra:runtime.choices.reward}
routine:
  name: ${hydra:runtime.choices.routine}
exam:
  name: ${hydra:runtime.choices.exam}
