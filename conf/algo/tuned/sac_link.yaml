learner: hoverpilot.learning.link_sac.SAC  # it also learns to predict the flight, and so needs far fewer steps
envs: 1
steps: 9000
action_repeat: 4
muon_rate_ratio: 0
final_learning_rate_ratio: 0.05
moved_targets_m: [0.5, 1]  # it learns from each flight again, with its target moved this far
ground_updates: 4000  # gradient steps with no flying, once it has all of its flights
params:
  gamma: 0.965
  buffer_size: 150_000
  learning_rate: 2e-3
  learning_starts: 200
  batch_size: 128
  tau: 0.1
  train_freq: [1, episode]  # it never updates in the air
  gradient_steps: -1  # one for each decision of the episode
  n_steps: 1
  target_entropy: -2
  ent_coef: auto_0.005
