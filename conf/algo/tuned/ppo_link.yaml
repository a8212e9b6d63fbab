envs: 1
steps: 60_000
params:
  learning_rate: 1e-3
  n_steps: 250
  batch_size: 50
  n_epochs: 10
  ent_coef: 0
