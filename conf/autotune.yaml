# All of train's keys apply. The simulator is where it collects and is examined; it trains in the twin.
defaults:
  - train
  - fit: default
  - env/conditions/still@collect_conditions
  - choices/autotune
  - _self_
  - optional from_files/autotune: found

seconds: 22  # how long to fly for the fit, counting only time in the air
max_seconds: 90  # if the fit is poor, it doubles the flying time, up to this many seconds
init: ${preset:{generalist_fits:generalist, default:null}}  # the policy to start from; null trains from nothing

schedule:
  exams: 1  # one scorecard during training, so that the policy is ready sooner
