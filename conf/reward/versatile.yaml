# `resilient`, for aircraft from twitchy to marginal, and a floor close under the target.
defaults: [resilient, _self_]

terms:
  height_near_target_penalty: {function: altitude_near_target_m, weight: 2, power: 1, cap: 1.5}
  wobble_penalty: {function: wobble_rad_s, weight: 0.2, power: 1, cap: 3}
  alive_bonus: {weight: 14}
