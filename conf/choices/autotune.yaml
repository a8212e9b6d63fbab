# @package _global_
defaults:
  - override /simulator: emulator
  - override /reward: versatile
  - override /env/boundary: wide
  - override /env/observation: default
