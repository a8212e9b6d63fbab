envs: 1
steps: 60_000
action_repeat: 4
muon_rate_ratio: 0
params:
  gamma: 0.965
  gae_lambda: 0.87
  learning_rate: 1e-3
  n_steps: 250
  batch_size: 50
  n_epochs: 10
  ent_coef: 0
