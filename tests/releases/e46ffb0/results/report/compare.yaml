out: null
overrides:
- runs=results
- rank_by=realflight
- +within=['results/train/keen','results/evaluate/keen','results/pilots']
- out=results/report
runs: results
experiment: hoverpilot
rank_by: realflight
baseline: null
margin: 3.0
within:
- results/train/keen
- results/evaluate/keen
- results/pilots
