# @package _global_
defaults:
  - override /exam: default
