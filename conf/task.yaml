# The keys of the task that a command or a regime changes. They come first, so that your own env file goes on top.
env:
  episode_s: 20  # an episode's time limit; null for none
  observation:
    name: ${hydra:runtime.choices.env/observation}  # the observation's name in MLflow and in reports
  conditions:
    speed_m_s: 1.0  # the fastest starting speed
    released: 0  # the share of episodes that begin as the aircraft topples in still air, up to tilt_deg
    released_s: 5  # the length of released, cold and catch episodes; short, so that steady hovering does not drown them
    cold: 0  # the share of episodes that begin at the spawn, with the propeller stopped
    # The share of episodes that begin 100 m up, in any attitude and at up to 15 m/s. Only the ground bounds those.
    catch: 0
    windy: null  # the share of episodes with wind, leaving out released ones; null gives each a wind, scaled by `mildest`
    disturbance:  # wind and radio delay; the emulator applies these too
      wind_m_s: [0, 0]  # the range of wind speeds
      gust_ratio: 0.2  # the gusts' standard deviation, as a share of the wind speed
      extra_delay_s: [0, 0]  # the range of delay added to the radio's own
      jitter_s: 0  # the most by which each command is randomly later still
  readiness:
    # Wait for the trainer to `reposition` the aircraft, `continue` from where it is, or fly `free` with your own sticks until
    # it is in open air.
    restart: reposition
    # An aircraft that is found or spawned above this height is caught, from any attitude. null never does that.
    open_air_m: null
    timeout_s: 60  # how long reset() waits; a dropped connection can block the Link for 30 s
