# @package _global_
# From the generalist's teacher, in the twin. Only the algorithm differs.
