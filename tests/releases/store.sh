#!/usr/bin/env bash
# Stores small results made by a release, for test_releases.py: `tests/releases/store.sh COMMIT`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$here/../.." archive "$1" | tar -x -C "$work"
mkdir "$work/stored" && cd "$work/stored"
export PYTHONPATH=$work/src MLFLOW_TRACKING_URI=sqlite:///$work/mlflow.db
run() { python -m hoverpilot "$@"; }
network='algo.params.policy_kwargs.net_arch=[8]'
small=(steps=2048 algo.envs=16 algo.params.batch_size=64 "$network" schedule.exams=1)
short=(exam.duration_s=0.5 exam.window_s=0.5 episodes=1)
student=('student.layers=[8,8,8]' student.memory=8 student.rounds=2 student.aircraft=8 student.batch=4)

run train out=policy
rm -r policy/{checkpoint.safetensors,flights,curves.json,audit.json}
run train "${small[@]}" "${short[@]}" scorecard=none algo=sac algo.params.learning_starts=100 out=sac
run train simulator=emulator steps=200 algo.params.n_steps=50 "$network" "${short[@]}" out=link
rm -r link/training_flights
run train "${small[@]}" "${short[@]}" scorecard=none env/observation=classic out=body-axes
run train "${small[@]}" "${short[@]}" scorecard=none recipe=generalist "${student[@]}" schedule.exams=0 out=memory
run train "${small[@]}" "${short[@]}" routine=square out=routine
run fly policy=pid routine=circle simulator=twin seconds=6 out=circle
run train -m reward=balanced,smooth "${small[@]}" "${short[@]}" out=sweep
run evaluate policy=sweep/0 simulator=emulator "${short[@]}" out=sweep/link0
run evaluate policy=sweep/1 simulator=emulator "${short[@]}" out=sweep/link1
run search "${small[@]}" "${short[@]}" scorecard=none search.factor=1.5 trials=2 finalists=1 final_seeds=1 \
    hydra/launcher=basic out=search
run collect seconds=22 out=flights
run identify flights=flights out=fit
run autotune "${small[@]}" "${short[@]}" scorecard=none out=autotune
rm -r autotune/{evaluate,collect}  # as if it had stopped before its exam
mkdir docs && cp "$work"/docs/{tutorial,architecture,environment,own-code,routines,search}.md docs
cp -r "$work/conf/reward" designs

find . \( -name '*.png' -o -name '*.gif' -o -name '*.html' \) -delete
find . -name source -prune -exec rm -r {} +
rm -r sweep/conf search/.*.{lock,turn} search/.jobs
sed -i "s|$work|/somewhere|g" sweep/multirun.yaml
cp -r . "$here/$1"
