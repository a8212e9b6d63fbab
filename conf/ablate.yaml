# All of train's keys apply. reward= is the design to take apart.
defaults:
  - train
  - _self_
  - optional from_files/ablate: found

# `auto` trains until each term is settled, or max_runs= is spent. A number makes each change alone, on that many seeds.
seeds: auto
vary: []                   # keys to try at several levels; with none, each term is switched off in turn
levels: [0.25, 0.5, 2, 4]  # the factors by which each key in `vary` is multiplied
margin: 3                  # a change of the score within this many points makes no difference
