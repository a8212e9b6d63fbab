# @package _global_
# `train recipe=generalist`: one policy for any aircraft. PPO trains a teacher that is told its aircraft, and
# then a student with memory learns to fly like it, untold.
defaults:
  - override /regime: teacher
  - override /aircraft: any
  - override /reward: catching
  - override /routine: random
  - override /env/observation: full
  - override /env/boundary: wide

name: generalist
aircraft:
  family:
    delay_s: [0.005, 0.115]  # with a slow radio's; an extra delay would leave no aircraft instant
routine:
  random: {moving: 0.4, rolling: 0.3}
env:
  episode_s: 12
  conditions:
    released: 0.55
    cold: 0.3
    catch: 0.2
    windy: 0.7
    disturbance: {wind_m_s: [1.2, 2.6], extra_delay_s: [0, 0], jitter_s: 0.008}

algo:
  envs: 2048
  steps: 480_000_000
  reward_scale: 0.035
  matmul_precision: medium
  params:
    gamma: 0.97
    gae_lambda: 0.88
    learning_rate: 1.3e-3
    batch_size: 2048
    n_epochs: 2
    ent_coef: 0.002
    policy_kwargs: {net_arch: [128, 128], log_std_init: -0.8}

student:
  layers: [128, 160, 96]   # one before its memory, and two after
  memory: 80
  rounds: 2000             # in each, it flies one rollout (a lesson), and then learns from the last few
  aircraft: 1024
  lesson_steps: 40
  lessons_kept: 8
  updates: 16
  batch: 96                # aircraft
  learning_rate: 4e-3
  directions_weight: 2     # of knowing which way its controls work, beside the sticks' 1
  facts_weight: 0.15       # of guessing what the teacher was told
  first_flights: 0.05      # the share that begin a lesson on a new aircraft, knowing nothing
  same_aircraft: 0.7       # the chance that the next episode is on the same one; its memory is kept either way
  noise: 0.25              # at most, on the accelerations that it observes
  watching: 0.3            # the share of episodes that another pilot begins, for up to 5 s

schedule:
  exams: 0
