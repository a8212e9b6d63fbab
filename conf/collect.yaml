defaults:
  - base
  - env: default
  - simulator: emulator
  - aircraft: trainer  # flown only by simulator=twin; the pilot is told nothing of it
  - pid: default
  - _self_

seconds: 120         # in the air
aircraft_file: null
seed: 0

env:
  conditions:  # so that the twin flies exactly the aircraft named, from the spawn
    {offset_m: 0, tilt_deg: 0, speed_m_s: 0, spin_deg_s: 0, spread: 0, trim_spread: 0, sigmas: 0,
     stick_bias: 0, force_bias_m_s2: 0,
     disturbance: {wind_m_s: [0, 0], extra_delay_s: [0, 0], jitter_s: 0}}
