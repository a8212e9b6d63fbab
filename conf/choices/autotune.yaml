# @package _global_
defaults:
  - override /simulator: emulator
  - override /reward: resilient
  - override /env/boundary: wide
