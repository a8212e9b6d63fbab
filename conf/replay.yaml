defaults:
  - base
  - commands/shared
  - env: default      # for the boundary of flights that recorded none
  - names/reward
  - reward: balanced  # whose terms are shown, unless the flights are a run's
  - _self_
  - optional from_files/replay: found

flights: ???  # a folder of recorded flights, or one flight's file
view_port: 8080  # the view's port on 127.0.0.1; if it is taken, the next is used
