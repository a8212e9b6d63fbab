steps: 2_400_000
