# ppo.yaml explains the keys.
name: ${file_name:algo}
learner: stable_baselines3.TD3
envs: ${preset:{link:1, default:64}}
steps: ${preset:{link:30_000, fit:2_400_000, routine:2_400_000, default:1_800_000}}
action_repeat: 4
threads: 1
normalize_reward: true
reward_scale: 0.1
final_learning_rate_ratio: 0.02
action_noise: 0.35

params:
  gamma: 0.94
  learning_rate: ${preset:{link:3e-4, default:3e-3}}
  buffer_size: 150_000
  learning_starts: ${preset:{link:250, default:3000}}
  batch_size: 256
  tau: 0.2
  target_policy_noise: 0.25
  train_freq: ${preset:{link:[1, episode], default:1}}
  gradient_steps: ${preset:{link:-1, default:2}}
  n_steps: 3
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    optimizer_kwargs: {fused: true}
