steps: 4_000_000
