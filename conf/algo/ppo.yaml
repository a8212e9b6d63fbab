# These values are for regime=twin. tuned/ppo_<regime>.yaml has those that differ in another regime.
defaults:
  - _self_
  - optional tuned@_here_: ppo_${regime}

name: ${hydra:runtime.choices.algo}  # the algorithm's name in MLflow and in reports
learner: stable_baselines3.PPO  # the Stable-Baselines3 class
envs: 1024  # aircraft that fly at once
steps: 2_200_000  # env steps to train for, summed over all aircraft
action_repeat: 6  # env steps for which the learner holds each decision
threads: 1  # PyTorch's threads
matmul_precision: highest  # `medium` lets PyTorch multiply in bfloat16
normalize_reward: true  # bring every design to the size of `balanced` before the learner sees it
reward_scale: 0.03  # the learner sees the reward times this; logged rewards are unscaled
final_learning_rate_ratio: 0.02  # the learning rate falls in a line to this share of itself
muon_rate_ratio: 4  # Muon moves the hidden layers, at this times the learning rate; 0 leaves them to Adam
action_noise: 0  # the standard deviation of noise added to actions, for TD3

params:  # keyword arguments of the Stable-Baselines3 class, which counts decisions and not env steps
  gamma: 0.94  # the discount for one decision
  gae_lambda: 0.82  # the λ of generalised advantage estimation
  learning_rate: 4e-3  # the learning rate at the start
  n_steps: 4  # decisions of each aircraft in a rollout
  batch_size: 1024  # decisions in a minibatch
  n_epochs: 2  # passes over each rollout
  ent_coef: 0.003  # the weight of the entropy bonus
  policy_kwargs:
    net_arch: [64, 64]  # the widths of the hidden layers; null takes those of the init= policy
    activation_fn: ReLU  # a class in torch.nn
    log_std_init: null  # the log of the first exploration noise; null keeps that of the init= policy, or else is -0.5
    optimizer_kwargs: {eps: 1e-5, fused: true}  # keyword arguments of Adam
