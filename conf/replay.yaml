defaults:
  - base
  - env: default      # for its boundary
  - names/reward
  - reward: balanced  # whose terms are shown
  - _self_

flights: ???
view_port: 8080       # on loopback; if it is taken, the next
