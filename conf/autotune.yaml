# All of train's keys apply. The simulator is where it collects and is examined; it trains in the twin.
defaults:
  - train
  - fit: default
  - env/conditions/still@collect_env.conditions
  - choices/autotune
  - _self_

# Unless you give an init=, or change the algo or the network, training begins from the generalist.
seconds: 22  # in the air

schedule:
  exams: 1  # keep the last policy: a calm exam cannot tell which recovers best
