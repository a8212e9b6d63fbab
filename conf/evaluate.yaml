defaults:
  - base
  - task
  - _self_
  - env/observation: classic
  - env: default
  - routine: hold
  - simulator: twin
  - aircraft: trainer  # unless you name one, a trained policy brings its own
  - exam: calm
  - pid: default
  - optional from_files/evaluate: found

policy: ???  # a run's folder, runs:/ID, models:/NAME/VERSION, generalist, pid, human or module:function
runs: null  # in place of policy=: a folder whose finished runs all take the exam, and are then ranked again
rank_by: null  # with runs=, as `compare` takes it
baseline: null  # with runs=, as `compare` takes it
margin: null  # with runs=, as `compare` takes it
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
episodes: null  # episodes to fly; null is 100 in the twin, and 10 over the Link
view: false  # with policy=human simulator=emulator: take the exam by hand, in the browser
view_port: 8080  # the view's port on 127.0.0.1; if it is taken, the next is used
seed: 0  # chooses the exam's aircraft, starts and gusts
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,hoverpilot}  # the MLflow experiment to log to

routine:
  name: ${hydra:runtime.choices.routine}
exam:
  name: ${hydra:runtime.choices.exam}
