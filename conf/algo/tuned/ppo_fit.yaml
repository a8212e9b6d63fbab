steps: 8_000_000
action_repeat: 4
muon_rate_ratio: 3
params:
  gamma: 0.965
  gae_lambda: 0.87
  n_steps: 16
  batch_size: 2048
  ent_coef: 0.001
