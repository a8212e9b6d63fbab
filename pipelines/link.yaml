# Fly once, and train every design from those flights, with no twin. To run it, name it in dvc.yaml, or type:
#   python -m hoverpilot.pipeline pipelines/link.yaml --out outputs/link
designs:
  balanced: [reward=balanced]
  aggressive: [reward=aggressive]
  classic: [reward=classic]
seeds: [0, 1, 2]

# `realflight` in place of each `emulator` moves the study there.
collect: {simulator: emulator, by: learner}  # SAC learns from nothing, and its flights are kept
train: {simulator: emulator, overrides: [algo=sac]}  # this stage flies nothing
evaluate: {simulator: emulator, exams: [calm, recovery], overrides: [episodes=2]}

emulator: [simulator.physics=jsbsim, simulator.airframe=sport]
