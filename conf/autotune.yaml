# All of train's keys apply. The simulator is where it collects and is examined; it trains in the twin.
defaults:
  - train
  - fit: default
  - env/conditions/still@collect_conditions
  - recipe/autotune
  - _self_
  - optional from_files/autotune: found

seconds: 22  # how long to fly for the fit, counting only time in the air
max_seconds: 90  # if the fit is poor, it doubles the flying time, up to this many seconds
episodes: null  # episodes in its exam; null is 100 in the twin, and 10 over the Link
# The policy to start from. `auto` is the generalist, if the algorithm, network, observation, controls and rate are its teacher's.
init: auto

schedule:
  exams: 1  # one scorecard during training, so that the policy is ready sooner
