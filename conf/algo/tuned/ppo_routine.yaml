envs: 512
steps: 12_000_000
action_repeat: 4
muon_rate_ratio: 0
params:
  n_steps: 16
  n_epochs: 3
  gamma: 0.955
  gae_lambda: 0.92
