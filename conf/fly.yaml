defaults:
  - base
  - commands/shared
  - commands/fly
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

policy: generalist  # coach, or any pilot that `evaluate` takes
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seconds: null  # how long to fly, counting only time in the air; null flies until Ctrl-C
seed: 0  # seeds every random draw
view: false  # show a 3D scene in the browser, where you can drag the target, or fly the emulator by hand
view_port: 8080  # the view's port on 127.0.0.1; if it is taken, the next is used

coach:  # settings for policy=coach
  controls: []  # the sticks that the coach flies all the time, such as [aileron,throttle]
  level: 2  # how late the coach steps in: 1 is early, and 3 may be too late
  switch: null  # for free flight: `auto` finds the switch that calls the catch, or give its channel, 5 to 12
