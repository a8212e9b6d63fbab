defaults:
  - base
  - env: default
  - names/routine
  - routine: hold
  - simulator: twin
  - aircraft: trainer  # unless you name one, a trained policy brings its own
  - exam: calm
  - pid: default
  - _self_
  - optional from_files/evaluate: found

policy: ???          # a folder, runs:/ID, models:/NAME/VERSION, generalist, pid, human or module:function
aircraft_file: null
episodes: ${preset:{twin:100, default:10}}
seed: 0
experiment: hoverpilot
