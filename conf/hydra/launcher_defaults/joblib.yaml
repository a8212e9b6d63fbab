# @package hydra.launcher
# hydra/launcher=joblib: one single-threaded job on every core. Jobs in RealFlight still run one at a time.
n_jobs: -1
batch_size: 1
