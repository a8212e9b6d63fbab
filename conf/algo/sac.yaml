# ppo.yaml explains the keys.
name: sac
learner: stable_baselines3.SAC
envs: 256
steps: 1_800_000
action_repeat: 4
threads: 1
reward_scale: 0.01
final_learning_rate_ratio: 0.02
action_noise: 0

params:
  gamma: 0.965
  learning_rate: 5e-3
  buffer_size: 150_000
  learning_starts: 3000
  batch_size: 384
  tau: 0.3
  train_freq: 1
  gradient_steps: 1
  n_steps: 3
  target_entropy: -0.5
  ent_coef: auto_0.02
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    optimizer_kwargs: {fused: true}

fitted:
  envs: 256
  steps: 4_000_000

one_aircraft:  # updates come after each episode, one for each of its steps
  steps: 30_000
  params:
    learning_rate: 5e-4
    learning_starts: 250
    gradient_steps: -1
    batch_size: 256
    tau: 0.1
    n_steps: 2
    target_entropy: -1
