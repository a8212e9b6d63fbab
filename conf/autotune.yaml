# All of train's keys apply. The simulator is where it collects and is examined; it trains in the twin.
defaults:
  - train
  - _self_
  - override simulator: emulator

seconds: 120
