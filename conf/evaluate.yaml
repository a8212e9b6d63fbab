defaults:
  - base
  - env: default
  - routine: hold
  - simulator: twin
  - aircraft: trainer  # unless you name one, a trained policy brings its own
  - exam: calm
  - pid: default
  - _self_

policy: ???          # a folder, runs:/ID, models:/NAME/VERSION, generalist, pid, human or module:function
aircraft_file: null
episodes: null       # default: 100 in the twin, 10 over the Link
seed: 0
experiment: hoverpilot
