envs: 64
steps: 2_400_000
action_repeat: 4
reward_scale: 0.1
muon_rate_ratio: 0
params:
  gamma: 0.94
  learning_rate: 3e-3
  buffer_size: 150_000
  batch_size: 256
  tau: 0.2
  n_steps: 3
