# A reward that teaches crashing: every step costs, and a crash stops that for only 25.
defaults: [classic, _self_]

terms:
  position_penalty: {weight: 0.15, power: 2, cap: null}
  altitude_penalty: {weight: 0.2, cap: null}
  attitude_penalty: {function: tilt_deg, weight: 0.01, cap: null}
  boundary_proximity_penalty: {weight: 0.75, cap: null}
  terminal_penalty: {weight: -25}
