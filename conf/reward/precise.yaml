# `balanced`, with a harder pull to the target and against a spin.
# A crash costs little, as it already ends the bonus for staying up.
defaults: [balanced, _self_]

terms:
  position_penalty: {weight: 2.1, cap: 4}
  altitude_penalty: {weight: 1.5, power: 0.6}
  terminal_penalty: {weight: -10}
  alive_bonus: {weight: 6}
  spin_penalty: {weight: 0.8}
