# ppo.yaml explains the keys.
name: td3
learner: stable_baselines3.TD3
envs: 64
steps: 1_800_000
action_repeat: 4
threads: 1
reward_scale: 0.1
final_learning_rate_ratio: 0.02
action_noise: 0.35

params:
  gamma: 0.94
  learning_rate: 3e-3
  buffer_size: 150_000
  learning_starts: 3000
  batch_size: 256
  tau: 0.2
  target_policy_noise: 0.25
  train_freq: 1
  gradient_steps: 2
  n_steps: 3
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    optimizer_kwargs: {fused: true}

fitted:
  envs: 64
  steps: 2_400_000

one_aircraft:
  steps: 30_000
  params:
    learning_rate: 3e-4
    learning_starts: 250
    gradient_steps: -1
