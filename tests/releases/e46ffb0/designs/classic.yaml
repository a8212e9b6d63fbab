# The five core terms alone, weighted so that it hovers. Most shipped designs inherit them.
# A term is weight * min(function(step), cap) ** power.
terms:
  position_penalty: {function: horizontal_error_m, weight: 0.4, power: 1, cap: 2}
  altitude_penalty: {function: altitude_error_m, weight: 0.4, power: 1, cap: 1.5}
  attitude_penalty: {function: unsteadiness_deg, weight: 0.01, power: 1, cap: 120}
  boundary_proximity_penalty: {function: boundary_proximity, weight: 0.5, power: 1, cap: 1}
  terminal_penalty: {kind: terminal, weight: -300}
