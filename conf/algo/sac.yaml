# ppo.yaml explains the keys. Over the Link, the updates come after each episode, one for each of its decisions.
name: ${file_name:algo}
# Over the Link, it is a subclass that also learns to predict the flight, and so needs far fewer steps.
learner: ${preset:{link:hoverpilot.learning.link_sac.SAC, default:stable_baselines3.SAC}}
envs: ${preset:{link:1, default:256}}
steps: ${preset:{fine_tune:12_000, link:24_000, fit:4_000_000, routine:4_000_000, default:1_800_000}}
action_repeat: 4
threads: 1
normalize_reward: true
reward_scale: 0.01
final_learning_rate_ratio: ${preset:{link:0.05, default:0.02}}
action_noise: 0
params:
  gamma: 0.965
  learning_rate: ${preset:{link:2e-3, default:5e-3}}
  buffer_size: 150_000
  learning_starts: ${preset:{link:200, default:3000}}
  batch_size: ${preset:{link:128, default:384}}
  tau: ${preset:{link:0.1, default:0.3}}
  train_freq: ${preset:{link:[1, episode], default:1}}
  gradient_steps: ${preset:{link:-1, default:1}}
  n_steps: ${preset:{link:1, default:3}}
  target_entropy: ${preset:{link:-2, default:-0.5}}
  ent_coef: ${preset:{link:auto_0.005, default:auto_0.02}}
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    optimizer_kwargs: {fused: true}
