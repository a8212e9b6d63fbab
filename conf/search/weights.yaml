# Every weight of the starting design.
factor: 10                         # each may be this many times larger or smaller; null leaves them alone
if_zero: {low: 0.001, high: 1}     # for a term that the start has switched off

# Ranges of your own, for a term's weight, power, cap or any of its params. null holds one as it is.
#   position_penalty: {weight: {low: 0.5, high: 4}, power: {choices: [0.5, 1, 2]}}
terms: {}
