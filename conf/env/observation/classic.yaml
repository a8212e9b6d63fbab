# 12 values in RealFlight's own units and signs. Roll and azimuth jump about in a hover, so a policy first
# turns them into body axes.
name: ${file_name:env/observation}
features:
  - function: realflight_position
  - function: realflight_attitude
  - function: realflight_velocity
  - function: realflight_rates
