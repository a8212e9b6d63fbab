# Every weight of the starting design.
factor: 10  # each weight may be this many times larger or smaller; null leaves the weights alone
if_zero: {low: 0.001, high: 1}  # the range for a term that is switched off, in a design the size of `balanced`

# Your own ranges for a term's weight, power, cap or params, such as position_penalty: {weight: {low: 0.5, high: 4}}.
terms: {}

# Terms that a hover usually needs, at `balanced`'s weights. The search may add any that the starting design lacks, and
# may raise a weak one up to this weight. null keeps to the design's own terms.
helpers:
  position_penalty: {function: horizontal_error_m, weight: 1.4, power: 0.5, cap: 6}
  altitude_penalty: {function: altitude_error_m, weight: 0.6, cap: 1.5}
  spin_penalty: {function: spin_rad_s, weight: 0.4, cap: 3}
  alive_bonus: {function: alive, kind: bonus, weight: 4}

# What to look for, in place of the best score:
#   {minimize: calm/position_rms_m, at_most: {calm/stick_movement: 0.08}, at_least: {calm/success_rate: 0.95}}
goal: null
