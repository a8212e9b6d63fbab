# Bonuses that peak in a perfect hover, and shaping that pulls from far off. It inherits nothing.
terms:
  near: {kind: bonus, function: horizontal_error_m, width: 1.5, weight: 1.5}
  on_target: {kind: bonus, function: horizontal_error_m, width: 0.25, weight: 1}
  level: {kind: bonus, function: altitude_error_m, width: 0.5, weight: 0.7}
  still: {kind: bonus, function: spin_rad_s, width: 1, weight: 0.7}
  progress: {kind: potential, function: horizontal_error_m, weight: 10}
  crash: {kind: terminal, weight: -20}
