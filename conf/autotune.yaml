# All of train's keys apply. The simulator is where it collects and is examined; it trains in the twin.
defaults:
  - train
  - fit: default
  - env/conditions/still@collect_conditions
  - choices/autotune
  - _self_
  - optional from_files/autotune: found

seconds: 22      # in the air
max_seconds: 90  # while the fit is not sound, it flies twice as long, up to this
init: ${preset:{generalist_fits:generalist, default:null}}

schedule:
  exams: 1  # as few as will show a score, to be in the air sooner
