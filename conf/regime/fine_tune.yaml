# @package _global_
# From init=, over the Link. It keeps the policy that does best in its exams, which may be the one that it began from.
defaults: [link, _self_]

schedule: {exams: 4}
