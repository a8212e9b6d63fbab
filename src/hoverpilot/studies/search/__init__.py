"""Looking for a better reward design, with Optuna."""
