defaults:
  - base
  - task
  - _self_
  - env/observation: classic
  - env: default      # for the boundary of flights that recorded none
  - reward: balanced  # whose terms are shown, unless the flights are a run's
  - optional from_files/replay: found

flights: ???  # a folder of recorded flights, or one flight's file
view_port: 8080  # the view's port on 127.0.0.1; if it is taken, the next is used

reward:
  name: ${hydra:runtime.choices.reward}
