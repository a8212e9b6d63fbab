name: ppo
learner: stable_baselines3.PPO
envs: 256
steps: 1_000_000
threads: 1
reward_scale: 0.05               # what the learner sees; every logged reward is unscaled
final_learning_rate_ratio: 0.05  # the rate falls in a line to this share of itself
action_noise: 0

params:  # the learner's keyword arguments
  gamma: 0.99
  gae_lambda: 0.95
  learning_rate: 2e-3
  n_steps: 32
  batch_size: 2048
  n_epochs: 5
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    log_std_init: -0.7
    optimizer_kwargs: {eps: 1e-5, fused: true}

one_aircraft:  # replaces the above over the Link
  steps: 60_000
  params:
    learning_rate: 3e-4
    n_steps: 2000
    batch_size: 250
    n_epochs: 10
    target_kl: 0.03
