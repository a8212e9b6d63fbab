# What every command shares.
defaults:
  - _self_
  - hydra/launcher_defaults: null  # a sweep takes the one named like its launcher
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

out: null  # the folder for the results; null makes a dated one under outputs/ or multirun/

hydra:
  job: {name: hoverpilot, chdir: false}
  output_subdir: null
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
