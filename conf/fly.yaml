defaults:
  - base
  - env: default
  - names/routine
  - routine: hold
  - simulator: realflight
  - aircraft: trainer
  - pid: default
  - names/reward
  - reward: balanced  # whose terms the view shows, unless the policy brings its own
  - _self_
  - optional from_files/fly: found

policy: generalist   # as evaluate's
aircraft_file: null
seconds: null        # in the air; default: until Ctrl-C
seed: 0
view: false          # a 3D scene in the browser, where you can drag the target
view_port: 8080      # on loopback; if it is taken, the next
