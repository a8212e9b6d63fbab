# @package _global_
# From the generalist's teacher, in the twin. It keeps the gentler wind and starts of conf/train.yaml.
