"""Stable-Baselines3: the learner, its vector envs, the training loop and checkpoints."""
