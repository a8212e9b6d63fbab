# All of train's keys apply. reward= is the design to start from.
defaults:
  - train
  - search: weights
  - _self_
  - optional from_files/search: found

trials: 40  # designs to train; those that the audit rejects do not count
finalists: 3  # how many of the best trials are trained again, beside the starting design
final_seeds: 5  # new seeds for each finalist
workers: null  # trials at once; null is one for each core, or 8 on a cluster
rank_by: null  # the exam whose score is maximised; null is the scorecard, unless there is none or you chose exam=
