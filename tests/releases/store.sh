#!/usr/bin/env bash
# Stores small results made by the latest release, for test_releases.py: `tests/releases/store.sh COMMIT`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$here/../.." archive "$1" | tar -x -C "$work"
mkdir "$work/stored" && cd "$work/stored"
export PYTHONPATH=$work/src MLFLOW_TRACKING_URI=sqlite:///$work/mlflow.db
run() { python -m hoverpilot "$@"; }
network='algo.params.policy_kwargs.net_arch=[8]'
small=(steps=2048 algo.envs=16 algo.params.batch_size=64 "$network" schedule.exams=1 schedule.curve_points=2)
short=(exam.duration_s=0.5 exam.window_s=0.5 episodes=1)
tiny=("${small[@]}" "${short[@]}" scorecard=none)

run train out=policy
rm -r policy/{checkpoint.safetensors,flights,failures,curves.json,audit.json,episodes.csv}
run train "${tiny[@]}" algo=sac algo.params.learning_starts=100 out=sac
run train simulator=emulator steps=200 algo.params.n_steps=50 "$network" "${short[@]}" out=link
rm -r link/training_flights
run train -m reward=balanced,smooth "${tiny[@]}" out=sweep
run evaluate policy=sweep/0 simulator=emulator "${short[@]}" out=sweep/link0
run evaluate policy=sweep/1 simulator=emulator "${short[@]}" out=sweep/link1
run train -m reward=balanced,smooth seeds=auto max_runs=8 "${tiny[@]}" out=auto
run train -m seed=0,1 'reward.terms.spin_penalty.ramp={from:0,until:0.5}' "${tiny[@]}" out=extended
run train resume=extended steps=3072
run train algo=sac simulator=emulator steps=400 algo.params.learning_starts=20 "$network" "${short[@]}" out=link-sac
run ablate "${tiny[@]}" reward=classic 'vary=[position_penalty.weight]' 'levels=[2]' seeds=1 out=ablation
run search "${tiny[@]}" search.factor=1.5 trials=2 finalists=1 final_seeds=1 hydra/launcher=basic out=search \
    'search.goal={minimize:calm/position_rms_m,at_most:{calm/stick_movement:5}}'
run collect seconds=22 out=flights
run identify flights=flights out=fit

# A pipeline whose `realflight` is the emulator, on a port of its own.
port=28183
python -m hoverpilot emulate port=$port simulator.clock=lockstep &
emulator=$!
trap 'kill $emulator; rm -rf "$work"' EXIT
cat > study.yaml <<YAML
designs: {keen: [reward=aggressive]}
seeds: [0]
pilots: [pid]
collect: {simulator: realflight, overrides: [simulator.port=$port, seconds=22]}
train: {simulator: twin, overrides: [$(printf '"%s", ' "${tiny[@]}")]}
evaluate: {simulator: realflight, overrides: [simulator.port=$port, $(printf '"%s", ' "${short[@]}")]}
YAML
for stage in plan collect identify train/keen evaluate/keen pilots report; do
    python -m hoverpilot.pipeline study.yaml --out results --stage $stage
done

python - <<'PYTHON'
import json, mlflow
run = json.load(open("sac/run.json"))["mlflow_run_id"]
mlflow.artifacts.download_artifacts(run_id=run, artifact_path="model", dst_path="mlflow")
PYTHON
mkdir docs && cp "$work"/docs/{tutorial,architecture,environment,own-code,routines,search}.md docs
cp -r "$work/conf/reward" designs
cp "$work/src/hoverpilot/starter/dvc.txt" dvc.txt
find . \( -name '*.png' -o -name '*.gif' -o -name '*.html' -o -name job.log \) -delete
find . \( -name source -o -name .jobs -o -name figures -o -name failures \) -prune -exec rm -r {} +
rm -f search/.*.{lock,turn}
grep -rlI "$work" . | xargs sed -i "s|$work|/somewhere|g"
cp -r . "$here/$1"
