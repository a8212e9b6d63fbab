# All of train's keys apply. The simulator is where it collects and is examined; it trains in the twin.
defaults:
  - train
  - fit: default
  - env/conditions/still@collect_env.conditions
  - choices/autotune
  - _self_

seconds: 60  # in the air; on JSBSim, twice as much gives the same fit

schedule:
  exams: 1  # keep the last policy: a calm exam cannot tell which recovers best
