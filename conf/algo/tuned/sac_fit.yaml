envs: 256
steps: 4_000_000
action_repeat: 4
muon_rate_ratio: 0
params:
  gamma: 0.965
  learning_rate: 5e-3
  buffer_size: 150_000
  learning_starts: 3000
  batch_size: 384
  n_steps: 3
