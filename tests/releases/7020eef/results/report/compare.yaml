out: null
overrides:
- runs=results
- rank_by=null
- +within=['results/train/keen','results/evaluate/keen']
- out=results/report
runs: results
experiment: hoverpilot
rank_by: null
baseline: null
margin: 3.0
within:
- results/train/keen
- results/evaluate/keen
