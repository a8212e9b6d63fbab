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
small=(steps=2048 algo.envs=16 algo.params.batch_size=64 'algo.params.policy_kwargs.net_arch=[8]' schedule.exams=1)
short=(exam.duration_s=0.5 exam.window_s=0.5 episodes=1)

run train out=policy
rm -r policy/{checkpoint.safetensors,flights,curves.json,audit.json}
run train "${small[@]}" "${short[@]}" algo=sac algo.params.learning_starts=100 out=sac
run train simulator=emulator steps=200 algo.one_aircraft.params.n_steps=50 "${small[3]}" "${short[@]}" out=link
rm -r link/training_flights
run train -m reward=balanced,smooth "${small[@]}" "${short[@]}" out=sweep
run evaluate policy=sweep/0 simulator=emulator "${short[@]}" out=sweep/link0
run evaluate policy=sweep/1 simulator=emulator "${short[@]}" out=sweep/link1
run collect seconds=22 out=flights
run identify flights=flights out=fit
mkdir docs && cp "$work"/docs/{tutorial,architecture,environment}.md docs
cp -r "$work/conf/reward" designs
python - > names.txt <<'END'
import importlib, pkgutil, hoverpilot
for found in pkgutil.walk_packages(hoverpilot.__path__, "hoverpilot."):
    if found.ispkg and (names := getattr(importlib.import_module(found.name), "__all__", None)):
        print(found.name, *names)
END

find . \( -name '*.png' -o -name '*.gif' -o -name '*.html' \) -delete
rm -r sweep/conf
sed -i "s|$work|/somewhere|g" sweep/multirun.yaml
cp -r . "$here/$1"
