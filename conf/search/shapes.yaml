# The weights, and the shapes of the two distance terms.
defaults: [weights, _self_]

terms:
  position_penalty: {power: {low: 0.4, high: 2}, cap: {low: 0.3, high: 6}}
  altitude_penalty: {power: {low: 0.4, high: 2}, cap: {low: 0.3, high: 3}}
