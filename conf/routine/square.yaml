# Each leg starts where the last ended. After the last, the target stays there.
legs:
  - {seconds: 4}                   # hold
  - {to_m: [2, 0, 0], seconds: 4}  # north, east and up from the hover point
  - {to_m: [2, 2, 0], seconds: 4}
  - {to_m: [0, 2, 0], seconds: 4}
  - {to_m: [0, 0, 0], seconds: 4}
