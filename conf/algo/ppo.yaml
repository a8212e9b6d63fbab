# ${preset:{...}} takes the first of its cases that holds; docs/training.md lists them. A plain value of yours,
# typed or in your own file, replaces the whole preset.
name: ${file_name:algo}  # the algorithm's name in MLflow and in reports
learner: stable_baselines3.PPO  # the Stable-Baselines3 class
envs: ${preset:{link:1, teacher:1024, fit:1024, routine:512, default:256}}  # aircraft that fly at once
# Env steps to train for, summed over all aircraft.
steps: ${preset:{link:60_000, teacher:3_000_000, fit:24_000_000, routine:12_000_000, default:1_000_000}}
action_repeat: 4  # env steps for which the learner holds each decision
threads: 1  # PyTorch's threads
matmul_precision: ${preset:{teacher:medium, default:highest}}  # `medium` lets PyTorch multiply in bfloat16
normalize_reward: true  # bring every design to the size of `balanced` before the learner sees it
reward_scale: ${preset:{teacher:0.035, default:0.03}}  # the learner sees the reward times this; logged rewards are unscaled
final_learning_rate_ratio: ${preset:{fine_tune:0.15, default:0.02}}  # the learning rate falls in a line to this share of itself
action_noise: 0  # the standard deviation of noise added to actions, for TD3

params:  # keyword arguments of the Stable-Baselines3 class, which counts decisions and not env steps
  gamma: ${preset:{teacher:0.97, fine_tune:0.93, link:0.965, routine:0.955, default:0.965}}  # the discount for one decision
  gae_lambda: ${preset:{teacher:0.87, fine_tune:0.8, link:0.87, routine:0.92, default:0.87}}  # the λ of generalised advantage estimation
  learning_rate: ${preset:{link:1e-3, teacher:6e-4, default:4e-3}}  # the learning rate at the start
  n_steps: ${preset:{fine_tune:125, link:250, default:16}}  # decisions of each aircraft in a rollout
  batch_size: ${preset:{fine_tune:125, link:50, teacher:2048, fit:2048, default:1024}}  # decisions in a minibatch
  n_epochs: ${preset:{link:10, teacher:2, default:3}}  # passes over each rollout
  ent_coef: ${preset:{link:0, teacher:0.001, fit:0.001, default:0.003}}  # the weight of the entropy bonus
  policy_kwargs:
    net_arch: ${preset:{teacher:[128, 128], default:[64, 64]}}  # the widths of the hidden layers
    activation_fn: ReLU  # a class in torch.nn
    # The log of the first exploration noise; null keeps that of the init= policy.
    log_std_init: ${if:${oc.select:init,null},null,-0.5}
    optimizer_kwargs: {eps: 1e-5, fused: true}  # keyword arguments of Adam
