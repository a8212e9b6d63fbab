jobs:
- command: compare
  overrides:
  - runs=results
  - rank_by=realflight
  - +within=['results/train/keen','results/evaluate/keen','results/pilots']
  - out=results/report
  from_earlier: []
configs:
- out: null
  runs: results
  rank_by: realflight
  baseline: null
  margin: 3.0
  within:
  - results/train/keen
  - results/evaluate/keen
  - results/pilots
  code: null
hoverpilot: 913218b23436095ae06f23ae60f96daebc1f6e2e8a403ad944c85c92ab0432df
