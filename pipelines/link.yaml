# A study that learns over the Link, with no twin. `dvc repro` does not run it:
#   python -m hoverpilot.pipeline pipelines/link.yaml --out outputs/link
designs:
  balanced: [reward=balanced]
  aggressive: [reward=aggressive]
  classic: [reward=classic, env/observation=classic]
seeds: [0, 1, 2]

collect: null
train: {simulator: emulator, overrides: [algo=sac]}  # `realflight` in place of `emulator` moves it there
evaluate: null  # each run ends with its own exam over the Link

emulator: [simulator.physics=jsbsim, simulator.airframe=sport]
