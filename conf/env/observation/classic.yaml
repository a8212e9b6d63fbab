# 12 values in RealFlight's own units and signs. Roll and azimuth jump about in a hover, so a policy first
# turns them into body axes.
features:
  realflight_position: {}
  realflight_attitude: {}
  realflight_velocity: {}
  realflight_rates: {}
