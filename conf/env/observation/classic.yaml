# 12 values in RealFlight's own units and signs. Hard to learn from: roll and azimuth jump about in a hover.
name: classic
features:
  - function: realflight_position
  - function: realflight_attitude
  - function: realflight_velocity
  - function: realflight_rates
