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

policy: ???  # a run's folder, runs:/ID, models:/NAME/VERSION, generalist, pid, human or module:function
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
episodes: ${preset:{twin:100, default:10}}  # episodes to fly
seed: 0  # chooses the exam's aircraft, starts and gusts
experiment: hoverpilot  # the MLflow experiment to log to
