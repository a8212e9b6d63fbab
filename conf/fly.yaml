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

policy: generalist   # as evaluate's, or coach
aircraft_file: null
seconds: null        # in the air; default: until Ctrl-C
seed: 0
view: false          # a 3D scene in the browser, where you can drag the target
view_port: 8080      # on loopback; if it is taken, the next

coach:  # with policy=coach
  controls: []   # the sticks that it flies all along, such as [aileron,throttle]
  level: 2       # how late it steps in: 1 is early, and 3 may be too late
  switch: null   # for free flight: the channel, 5 to 12, whose switch calls the catch. It then never steps in by itself.
