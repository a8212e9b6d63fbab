name: sac
learner: stable_baselines3.SAC
envs: 64
steps: 500_000
threads: 1
reward_scale: 0.1
final_learning_rate_ratio: 0.1
action_noise: 0

params:
  gamma: 0.99
  learning_rate: 2e-3
  buffer_size: 300_000
  learning_starts: 5000
  batch_size: 256
  tau: 0.02
  train_freq: 1
  gradient_steps: 2
  n_steps: 5
  ent_coef: auto_0.02
  policy_kwargs:
    net_arch: [64, 64]
    optimizer_kwargs: {fused: true}

one_aircraft:  # updates come after each episode, one for each of its steps
  steps: 30_000
  params:
    learning_rate: 5e-4
    learning_starts: 1000
    gradient_steps: -1
