# All of train's keys apply. reward= is the design to start from.
defaults:
  - train
  - search: weights
  - choices/search
  - _self_
  - optional from_files/search: found

trials: 40       # that train; those that the audit rejects do not count
finalists: 3     # the best trials, which are retrained beside the start
final_seeds: 5   # for each of those
workers: null    # trials at once; default: one a core, or 8 on a cluster
rank_by: ${preset:{one_exam:${exam.name}, default:scorecard}}
