defaults:
  - base
  - task
  - _self_
  - env/observation: classic
  - env: default
  - routine: hold
  - simulator: realflight
  - aircraft: trainer
  - pid: default
  - reward: balanced  # whose terms the view shows, unless the policy brings its own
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

env:
  episode_s: null  # a flight has no time limit
  readiness:
    restart: null  # null waits for the trainer to `reposition` the aircraft, or with coach.switch lets you fly `free`
    # An aircraft above this height is caught. `auto` is 10, or 3 with coach.switch; with the coach alone or env.target, it is null.
    open_air_m: auto
    timeout_s: null  # how long to wait for a ready aircraft; null is 60 s, or an hour with coach.switch

reward:
  name: ${hydra:runtime.choices.reward}
routine:
  name: ${hydra:runtime.choices.routine}
