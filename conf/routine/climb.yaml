legs:
  - {seconds: 4}
  - {to_m: [0, 0, 2], seconds: 5}
  - {seconds: 3}
  - {to_m: [0, 0, 0], seconds: 6}
