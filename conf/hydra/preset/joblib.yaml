# @package hydra.launcher
# hydra/launcher=joblib: one single-threaded job on every core. RealFlight has only one aircraft.
n_jobs: ${preset:{realflight:1, default:-1}}
batch_size: 1
