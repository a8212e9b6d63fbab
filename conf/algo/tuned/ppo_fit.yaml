envs: 1024
steps: 24_000_000
params:
  batch_size: 2048
  ent_coef: 0.001
