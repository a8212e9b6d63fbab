# @package _global_
# From nothing, in a twin that `identify` has fitted.
defaults: [/env/conditions/fit@env.conditions, _self_]
