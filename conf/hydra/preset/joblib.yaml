# @package hydra.launcher
# hydra/launcher=joblib: one single-threaded job on every core.
n_jobs: -1
batch_size: 1
